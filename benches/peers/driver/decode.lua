-- Gives a function that decompresses a reply, with the system's libraries.
local ffi = require("ffi")

ffi.cdef([[
  size_t ZSTD_decompressDCtx(void *context, char *to, size_t room, const char *from, size_t size);
  void *ZSTD_createDCtx(void);
  int BrotliDecoderDecompress(size_t size, const char *from, size_t *room, char *to);
  typedef struct {
    const char *next_in; unsigned avail_in; unsigned long total_in;
    char *next_out; unsigned avail_out; unsigned long total_out;
    void *pointers[5]; int data_type; unsigned long adler, reserved;
  } z_stream;
  int inflateInit2_(z_stream *stream, int window_bits, const char *version, int size);
  int inflateReset(z_stream *stream);
  int inflate(z_stream *stream, int flush);
]])

local zstd, brotli, zlib = ffi.load("libzstd.so.1"), ffi.load("libbrotlidec.so.1"), ffi.load("libz.so.1")
local ROOM, GZIP_WINDOW, FINISH, STREAM_END = 2 ^ 22, 31, 4, 1
local text, context = ffi.new("char[?]", ROOM + 1), zstd.ZSTD_createDCtx()
local stream, room = ffi.new("z_stream"), ffi.new("size_t[1]")
assert(zlib.inflateInit2_(stream, GZIP_WINDOW, "1", ffi.sizeof(stream)) == 0)

-- Each fills `text`, and returns its length, or false.
local decoders = {}

function decoders.zstd(body)
  local length = zstd.ZSTD_decompressDCtx(context, text, ROOM, body, #body)
  return length <= ROOM and length
end

function decoders.br(body)
  room[0] = ROOM
  return brotli.BrotliDecoderDecompress(#body, body, room, text) == 1 and room[0]
end

function decoders.gzip(body)
  zlib.inflateReset(stream)
  stream.next_in, stream.avail_in, stream.next_out, stream.avail_out = body, #body, text, ROOM
  return zlib.inflate(stream, FINISH) == STREAM_END and stream.total_out
end

-- The result lasts until the next call.
return function(encoding, body)
  local length = decoders[encoding] and decoders[encoding](body)
  if not length then
    return "a body that is not " .. encoding
  end
  text[length] = 0
  return text
end
