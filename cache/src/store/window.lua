-- The steps that read and fill the windows of lists. See window.rs for the format.
-- ARGV has the step's name and an unused token, then the step's arguments for each key in turn.

local token, at = ARGV[2], 2

local function argument()
  at = at + 1
  return ARGV[at]
end

local function number()
  return tonumber(argument())
end

local function count(key, from, to)
  return redis.call('ZLEXCOUNT', key, from, to)
end

-- Returns nothing for a list that is absent or has lost any part.
local function load(key)
  local first = redis.pcall('ZRANGE', key, 0, 1)
  local version, size, rest = (first[1] or ''):match('^h(%w+) (%d+) (%w+)$')
  if not version then return nil end
  local list = {key = key, header = first[1], version = version, size = tonumber(size), rest = rest}
  list.marks = first[2] and first[2]:sub(1, 1) == 'm' and count(key, '[m', '(n') or 0
  if redis.call('ZCARD', key) == 1 + list.marks + list.size then return list end
end

local function save(list)
  local header = 'h' .. list.version .. ' ' .. list.size .. ' ' .. list.rest
  -- Adding comes first, because a set that is empty for a moment loses its expiry.
  redis.call('ZADD', list.key, 0, header)
  if list.header and list.header ~= header then redis.call('ZREM', list.key, list.header) end
  list.header = header
end

local function reply(status, list, behind, members)
  list = list or {version = '', size = 0, rest = ''}
  return {status, list.version, list.size, list.rest, behind and 1 or 0, members or {}}
end

-- Removes the marks that are as the reader saw them, and returns the moves of their ids.
-- A mark with another nonce stays: its change may have committed after the reader's query.
local function take_marks(list, repairs)
  local moves, recount, renewed = {}, false, false
  for mark, member in pairs(repairs) do
    local id = mark:sub(2, -10)
    if redis.call('ZREM', list.key, mark) == 1 then
      list.marks = list.marks - 1
      -- Past the window's present end there may be members that it does not hold.
      local fits = member ~= '' and (list.rest == 'whole' or count(list.key, '[' .. member, '(q') > 0)
      moves[id] = fits and member
      recount = recount or mark:sub(-9, -9) == 'x' or (member ~= '' and not fits)
    elseif count(list.key, '[m' .. id, '(m' .. id .. '\255') > 0 then
      renewed = true
    end
  end
  return moves, recount, renewed
end

local function id_length(member)
  local high, low = member:byte(-2, -1)
  return 256 * high + (low or 0)
end

-- Where a position is nothing but its id, the members that move are known without reading them all.
local function members_that_may_move(list, moves, is_ordered_by_id)
  if not is_ordered_by_id then return redis.call('ZRANGE', list.key, 1 + list.marks, -1) end
  local held = {}
  for id in pairs(moves) do
    local member = 'p' .. id .. string.char(math.floor(#id / 256), #id % 256)
    if redis.call('ZSCORE', list.key, member) then held[#held + 1] = member end
  end
  return held
end

-- Returns whether a member left its position.
local function move(list, moves, is_ordered_by_id)
  local left = false
  for _, member in ipairs(members_that_may_move(list, moves, is_ordered_by_id)) do
    local destination = moves[member:sub(-2 - id_length(member), -3)]
    if destination ~= nil and destination ~= member then
      list.size, left = list.size - redis.call('ZREM', list.key, member), true
    end
  end
  for _, member in pairs(moves) do
    if member then list.size = list.size + redis.call('ZADD', list.key, 0, member) end
  end
  return left
end

-- The slack spares most insertions a trim, which would void a count in progress.
local function trim(list, window)
  if list.size <= window * 1.25 then return end
  local cut = redis.call('ZREMRANGEBYRANK', list.key, 1 + list.marks + window, -1)
  local before = list.rest == 'whole' and 0 or tonumber(list.rest)
  list.size, list.rest = window, before and before + cut or token
end

-- Returns whether the list now has every change that the reader saw marked.
local function repair(list, repairs, window, is_ordered_by_id)
  local moves, recount, renewed = take_marks(list, repairs)
  if next(moves) then
    recount = move(list, moves, is_ordered_by_id) or recount
    if recount and list.rest ~= 'whole' then list.rest = token end
    trim(list, window)
    list.version = token
    save(list)
  end
  if list.rest ~= 'whole' and list.size < window / 2 then
    redis.call('DEL', list.key)
    return false
  end
  return not renewed
end

local function scan(list, from, backward, offset, limit)
  local function ranks(first, last)
    if first >= last then return {} end
    return redis.call('ZRANGE', list.key, 1 + list.marks + first, list.marks + last)
  end
  if limit == 0 then return reply('served', list, false, ranks(math.max(list.size - 1, 0), list.size)) end

  local whole = list.rest == 'whole'
  if backward then
    local last = from == '' and list.size or count(list.key, '[p', '(p' .. from)
    if not whole and last == list.size then return reply('beyond', list) end
    last = math.max(last - offset, 0)
    return reply('served', list, last < list.size, ranks(math.max(last - limit, 0), last))
  end
  local first = offset + (from == '' and 0 or count(list.key, '[p', '[p' .. from .. '\255\255\255'))
  if not whole and first + limit > list.size then return reply('beyond', list) end
  return reply('served', list, first > 0 and list.size > 0, ranks(first, math.min(first + limit, list.size)))
end

local steps = {}

function steps.read(key)
  local milliseconds, window, is_ordered_by_id, repairs = argument(), number(), argument() == '1', {}
  for _ = 1, number() do
    local mark = argument()
    repairs[mark] = argument()
  end
  local from, backward, offset, limit = argument(), argument() == '1', number(), number()

  local list = load(key)
  if not list then
    list = {key = key, version = token, size = 0, rest = 'filling'}
    redis.call('DEL', key)
    save(list)
    redis.call('PEXPIRE', key, milliseconds)
  end
  -- Marks wait for the fill: a repair before it would be overwritten by older positions.
  if list.rest == 'filling' then return reply('filling', list) end
  if next(repairs) then
    -- Other marks are younger than the reader, who need not see their changes.
    if not repair(list, repairs, window, is_ordered_by_id) then return reply('unusable') end
  elseif list.marks > 0 then
    return reply('dirty', list, false, redis.call('ZRANGE', key, 1, list.marks))
  end
  return scan(list, from, backward, offset, limit)
end

-- Marks that arrived during the query stay, for it may have missed their changes.
-- Returns whether the list is now just as the query found it.
function steps.fill(key)
  local held, milliseconds, whole, size = argument(), argument(), argument() == '1', number()
  local first, list = at + 1, load(key)
  at = at + size
  if not list or list.version ~= held or list.rest ~= 'filling' then return 0 end

  -- Lua can pass only so many arguments at once.
  for start = first, at, 500 do
    local scored = {}
    for index = start, math.min(start + 499, at) do
      scored[#scored + 1] = '0'
      scored[#scored + 1] = ARGV[index]
    end
    redis.call('ZADD', key, unpack(scored))
  end
  list.size, list.rest = size, whole and 'whole' or token
  save(list)
  redis.call('PEXPIRE', key, milliseconds)
  return list.marks == 0 and 1 or 0
end

function steps.count(key)
  local held, rest, list = argument(), argument(), load(key)
  if not list or list.rest ~= held then return 0 end
  list.rest = rest
  save(list)
  return 1
end

function steps.peek(key)
  return load(key) and redis.call('ZRANGE', key, 0, -1) or {}
end

local replies = {}
for index, key in ipairs(KEYS) do replies[index] = steps[ARGV[1]](key) end
return replies
