-- For each key, ARGV has a token, a value (empty: delete) and its milliseconds.
-- The value replaces the token if that is still in place. Returns an empty list.

local held = redis.call('MGET', unpack(KEYS))
for index, key in ipairs(KEYS) do
  local token, value, milliseconds = ARGV[3 * index - 2], ARGV[3 * index - 1], ARGV[3 * index]
  if held[index] == token and value == '' then
    redis.call('DEL', key)
  elseif held[index] == token then
    redis.call('SET', key, value, 'PX', milliseconds)
  end
end
return {}
