-- Deletes keys, or marks members of the lists among them as dirty. See window.rs for the format.
-- ARGV[1] is `clear` or `announce`. Then for each key, ARGV has the most marks that it may hold, the number of
-- new marks (0: delete), and those. For a hash of versions the first is 0, and the marks are fields to delete.
--
-- To announce, the last key is the stream, and ARGV ends with the entries that it keeps, a new entry's name and
-- value, and its milliseconds. A clear that fails ends the script before that.
local function mark(key, new)
  local id, nonce = new:sub(1, -10), new:sub(-8)
  local old = redis.call('ZRANGEBYLEX', key, '[' .. id, '(' .. id .. '\255')[1]
  -- Once an id may have been counted, it stays so until it is repaired.
  if old and old:sub(-9, -9) == 'x' then new = id .. 'x' .. nonce end
  redis.call('ZADD', key, 0, new)
  if old and old ~= new then redis.call('ZREM', key, old) end
end

local announces = ARGV[1] == 'announce'
local replies, at = {}, 2
for index = 1, announces and #KEYS - 1 or #KEYS do
  local key = KEYS[index]
  local most, count = tonumber(ARGV[at]), tonumber(ARGV[at + 1])
  local kind = count > 0 and redis.call('TYPE', key).ok
  if kind == 'zset' then
    for offset = 2, count + 1 do mark(key, ARGV[at + offset]) end
    if redis.call('ZLEXCOUNT', key, '[m', '(n') > most then redis.call('DEL', key) end
  elseif kind == 'hash' and most == 0 then
    redis.call('HDEL', key, unpack(ARGV, at + 2, at + 1 + count))
  elseif kind ~= 'none' then
    redis.call('DEL', key)
  end
  replies[index], at = 1, at + 2 + count
end
if not announces then
  return replies
end

local stream = KEYS[#KEYS]
local kind = redis.call('TYPE', stream).ok
if kind ~= 'stream' and kind ~= 'none' then
  redis.call('DEL', stream)
end
local id = redis.call('XADD', stream, 'MAXLEN', '~', ARGV[at], '*', ARGV[at + 1], ARGV[at + 2])
redis.call('PEXPIRE', stream, ARGV[at + 3])
return id
