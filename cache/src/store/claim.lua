-- Puts the token ARGV[1], for ARGV[2] milliseconds, in each key that holds no string or whose flag
-- in the remaining ARGV is 1. Returns what each key then holds.

local replies = {}
for index, key in ipairs(KEYS) do
  local held = ARGV[index + 2] ~= '1' and redis.pcall('GET', key)
  if type(held) ~= 'string' then
    redis.call('SET', key, ARGV[1], 'PX', ARGV[2])
    held = ARGV[1]
  end
  replies[index] = held
end
return replies
