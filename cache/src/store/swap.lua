-- For each key, ARGV has a token, a value (empty: delete) and its milliseconds.
-- The value replaces the token if that is still in place.

local replies = {}
for index, key in ipairs(KEYS) do
  local token, value, milliseconds = ARGV[3 * index - 2], ARGV[3 * index - 1], ARGV[3 * index]
  local held = redis.pcall('GET', key) == token
  if held and value == '' then
    redis.call('DEL', key)
  elseif held then
    redis.call('SET', key, value, 'PX', milliseconds)
  end
  replies[index] = held and 1 or 0
end
return replies
