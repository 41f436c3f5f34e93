-- Deletes keys, or marks members of the lists among them as dirty. See window.rs for the format.
-- For each key, ARGV has the most marks that it may hold, the number of new marks (0: delete), and those.

local function mark(key, new)
  local id, nonce = new:sub(1, -10), new:sub(-8)
  local old = redis.call('ZRANGEBYLEX', key, '[' .. id, '(' .. id .. '\255')[1]
  -- Once an id may have been counted, it stays so until it is repaired.
  if old and old:sub(-9, -9) == 'x' then new = id .. 'x' .. nonce end
  redis.call('ZADD', key, 0, new)
  if old and old ~= new then redis.call('ZREM', key, old) end
end

local replies, at = {}, 1
for index, key in ipairs(KEYS) do
  local most, count = tonumber(ARGV[at]), tonumber(ARGV[at + 1])
  local kind = count > 0 and redis.call('TYPE', key).ok
  if kind == 'zset' then
    for offset = 2, count + 1 do mark(key, ARGV[at + offset]) end
    if redis.call('ZLEXCOUNT', key, '[m', '(n') > most then redis.call('DEL', key) end
  elseif kind ~= 'none' then
    redis.call('DEL', key)
  end
  replies[index], at = 1, at + 2 + count
end
return replies
