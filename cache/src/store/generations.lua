-- KEYS are the hash of generations and the stream. ARGV has a new generation, an entry for the stream,
-- the milliseconds that both last, whether to renew those, and then the tables whose generation ends.
-- Returns the hash.

local hash, stream, generation = KEYS[1], KEYS[2], ARGV[1]
local has_changed = #ARGV > 4
if redis.pcall('HEXISTS', hash, 'all') ~= 1 then
  redis.call('DEL', hash)
  redis.call('HSET', hash, 'all', generation)
  has_changed = true
end
for index = 5, #ARGV do redis.call('HSET', hash, ARGV[index], generation) end

if has_changed then
  if type(redis.pcall('XADD', stream, '*', '', ARGV[2])) ~= 'string' then
    -- Whoever follows the stream takes its loss for a change of anything.
    redis.call('DEL', stream)
  end
  redis.call('PEXPIRE', stream, ARGV[3])
end
if has_changed or ARGV[4] == '1' then redis.call('PEXPIRE', hash, ARGV[3]) end
return redis.call('HGETALL', hash)
