-- Counts one more confirmation in KEYS[1], which lasts ARGV[1] milliseconds, and returns the count.

local count = redis.call('INCR', KEYS[1])
redis.call('PEXPIRE', KEYS[1], ARGV[1])
return count
