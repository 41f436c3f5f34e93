-- Replays a script written by wrk.ts and checks every response.
local ffi = require("ffi")
-- Several times faster than string.find on JSON, and the driver shares its cores with the server.
ffi.cdef("const char *strstr(const char *haystack, const char *needle);")

local decode = dofile(debug.getinfo(1, "S").source:match("^@(.*/)") .. "decode.lua")

-- Browsers do not decompress on the server's cores, so bytes that have passed are not decoded again.
local MOST_PASSED = 4096
local passed, passed_count = {}, 0

local threads, heads, tails = {}, {}, {}
local script, length, position, stride
-- What a proxy would add for each of the callers' addresses, if there are any.
local origins = {}
-- It prints a line for each `pace` replies, unless that is 0.
local pace, replies = 0, 0

function setup(thread)
  thread:set("index", #threads)
  table.insert(threads, thread)
end

function init(args)
  local path, from, thread_count = args[1], tonumber(args[2]), tonumber(args[3])

  heads[0] = ("POST %s HTTP/1.1\r\nHost: %s:%s\r\nContent-Type: application/json\r\n"):format(wrk.path, wrk.host, wrk.port)
    .. assert(io.open(path .. ".headers", "rb")):read("*a")
  for token in io.lines(path .. ".tokens") do
    table.insert(heads, heads[0] .. "Authorization: Bearer " .. token .. "\r\n")
  end
  for body in io.lines(path .. ".bodies") do
    table.insert(tails, "Content-Length: " .. #body .. "\r\n\r\n" .. body)
  end

  -- A global, because the pointer below would not keep the string alive.
  packed = assert(io.open(path .. ".pairs", "rb")):read("*a")
  script = ffi.cast("const uint32_t *", packed)
  length = #packed / 8
  position, stride = from + index, thread_count
  pace = tonumber(args[4])
  for address = 1, tonumber(args[5]) do
    origins[address] = ("X-Forwarded-For: 10.0.%d.%d\r\n"):format(address / 256, address % 256)
  end
  failures, first_failure = 0, ""
end

function request()
  position = (position + stride) % length
  local origin = #origins > 0 and origins[position % #origins + 1] or ""
  return heads[script[2 * position + 1]] .. origin .. tails[script[2 * position]]
end

function response(status, headers, body)
  body = body or ""
  replies = replies + 1
  if replies == pace then
    replies = 0
    io.write("tick\n")
    io.flush()
  end
  local encoding = headers["content-encoding"] or headers["Content-Encoding"]
  if status == 200 and encoding and passed[body] then
    return
  end
  local json = encoding and decode(encoding, body) or body
  if status ~= 200 or ffi.C.strstr(json, '"errors":') ~= nil or ffi.C.strstr(json, '"data":') == nil then
    failures = failures + 1
    if failures == 1 then
      first_failure = "status " .. status .. ": " .. ffi.string(json):sub(1, 300)
    end
  elseif encoding then
    if passed_count == MOST_PASSED then
      passed, passed_count = {}, 0
    end
    passed[body], passed_count = true, passed_count + 1
  end
end

function done(summary, latency)
  local sockets = summary.errors
  local errors = sockets.connect + sockets.read + sockets.write + sockets.timeout
  local example = errors > 0 and "a connection failed or timed out" or ""
  for _, thread in ipairs(threads) do
    errors = errors + thread:get("failures")
    if thread:get("failures") > 0 then example = thread:get("first_failure") end
  end
  print(('figures {"requests":%d,"seconds":%f,"bytes":%.0f,"p50Ms":%f,"p99Ms":%f,"errors":%d}\n%s'):format(
    summary.requests, summary.duration / 1e6, summary.bytes,
    latency:percentile(50) / 1000, latency:percentile(99) / 1000, errors, example))
end
