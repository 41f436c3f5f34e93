-- Puts the token ARGV[1], for ARGV[2] milliseconds, in each key that holds no string or whose flag
-- in the remaining ARGV is 1. Returns what each key then holds.

local held = redis.call('MGET', unpack(KEYS))
for index, key in ipairs(KEYS) do
  if not held[index] or ARGV[index + 2] == '1' then
    redis.call('SET', key, ARGV[1], 'PX', ARGV[2])
    held[index] = ARGV[1]
  end
end
return held
