-- ARGV has a new version, and then for each hash its milliseconds and the wanted fields, a byte for each.
-- Puts that version in the fields that have none. Returns the versions of each hash, joined.

local replies = {}
for index, key in ipairs(KEYS) do
  local fields, is_changed = {ARGV[2 * index + 1]:byte(1, -1)}, false
  local held = redis.pcall('HMGET', key, unpack(fields))
  if held.err then
    redis.call('DEL', key)
    held = {}
  end
  for at, field in ipairs(fields) do
    if not held[at] then
      redis.call('HSET', key, field, ARGV[1])
      held[at], is_changed = ARGV[1], true
    end
  end
  if is_changed then redis.call('PEXPIRE', key, ARGV[2 * index]) end
  replies[index] = table.concat(held)
end
return replies
