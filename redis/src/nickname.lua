-- Returns the nickname in KEYS[1], and keeps it for ARGV[3] milliseconds more. The new one in ARGV[1]
-- takes its place if there is none, if it is ARGV[2], or if ARGV[2] is `*`.

local held = redis.call('GET', KEYS[1])
if not held or held == ARGV[2] or ARGV[2] == '*' then held = ARGV[1] end
redis.call('SET', KEYS[1], held, 'PX', ARGV[3])
return held
