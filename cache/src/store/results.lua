-- With no ARGV, returns the members of each key. Otherwise ARGV has for each key its milliseconds, the number of
-- its new members, and those. See results.rs for the format.

local replies, at = {}, 1
for index, key in ipairs(KEYS) do
  if #ARGV == 0 then
    local members = redis.pcall('ZRANGE', key, 0, -1)
    replies[index] = members.err and {} or members
  else
    local milliseconds, count, scored = ARGV[at], tonumber(ARGV[at + 1]), {}
    for nth = 1, count do
      scored[2 * nth - 1], scored[2 * nth] = '0', ARGV[at + 1 + nth]
    end
    redis.call('DEL', key)
    redis.call('ZADD', key, unpack(scored))
    replies[index], at = redis.call('PEXPIRE', key, milliseconds), at + 2 + count
  end
end
return replies
