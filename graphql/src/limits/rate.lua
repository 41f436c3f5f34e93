-- Grants up to ARGV[2] calls out of a limit of ARGV[1] in a window of ARGV[3] milliseconds.
-- Returns how many, and the milliseconds that the window has left.

local granted = math.min(tonumber(ARGV[2]), tonumber(ARGV[1]) - tonumber(redis.call('GET', KEYS[1]) or 0))
if granted > 0 then redis.call('INCRBY', KEYS[1], granted) end
if redis.call('PTTL', KEYS[1]) == -1 then redis.call('PEXPIRE', KEYS[1], ARGV[3]) end
return {math.max(granted, 0), math.max(redis.call('PTTL', KEYS[1]), 1)}
