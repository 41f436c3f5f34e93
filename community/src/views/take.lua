-- Ends the batch ARGV[1], if that is the one being flushed. Then, if ARGV[2] is 1, returns the batch to
-- flush: the one in progress, or else all that has been counted.
-- KEYS are the views being counted and those being flushed.

local counting, flushing = KEYS[1], KEYS[2]
if redis.call('HGET', flushing, 'batch') == ARGV[1] then redis.call('DEL', flushing) end
if ARGV[2] ~= '1' then return false end

if redis.call('EXISTS', flushing) == 0 then
  if redis.call('EXISTS', counting) == 0 then return false end
  redis.call('RENAME', counting, flushing)
end

local fields, counts = redis.call('HGETALL', flushing), {}
for at = 1, #fields, 2 do
  if fields[at] ~= 'batch' then
    counts[#counts + 1] = fields[at]
    counts[#counts + 1] = fields[at + 1]
  end
end
return {redis.call('HGET', flushing, 'batch'), counts}
