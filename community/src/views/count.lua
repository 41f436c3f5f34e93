-- Counts a view of the article ARGV[1]. The first view of a batch gives it the id ARGV[2].

if redis.call('HSETNX', KEYS[1], 'batch', ARGV[2]) == 1 then
  -- The database remembers a batch for longer than this.
  redis.call('EXPIRE', KEYS[1], 86400)
end
return redis.call('HINCRBY', KEYS[1], ARGV[1], 1)
