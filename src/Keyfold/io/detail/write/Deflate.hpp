#pragma once

// Pieces of text are compressed on their own, and so in parallel, into blocks of one gzip stream.

#include <zlib.h>

#include <cstddef>
#include <cstdint>
#include <new>
#include <string>
#include <string_view>

namespace Keyfold::detail {

/// What a gzip stream records of the text in it.
struct TextDigest {
  uLong checksum = 0;
  std::uint64_t bytes = 0;

  static TextDigest of(std::string_view text) {
    return {crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size()), text.size()};
  }

  void append(const TextDigest& next) {
    checksum = crc32_combine(checksum, next.checksum, static_cast<z_off_t>(next.bytes));
    bytes += next.bytes;
  }
};

/// Deflate, with no flags and no time, at the fastest level, from an unknown system.
inline constexpr std::string_view gzip_header{"\x1F\x8B\x08\0\0\0\0\0\x04\xFF", 10};

/// An empty last block, then the checksum and the length, with their lowest bytes first.
inline std::string gzip_trailer(const TextDigest& digest) {
  std::string trailer{'\x03', '\0'};
  for (const std::uint64_t field : {std::uint64_t{digest.checksum}, digest.bytes}) {
    for (unsigned shift = 0; shift < 32; shift += 8) trailer += static_cast<char>(field >> shift);
  }
  return trailer;
}

/// `text`, of less than a gigabyte, as blocks that end on a whole byte and leave the stream open.
inline std::string deflated(std::string_view text) {
  constexpr int memory_level = 8;          // zlib's default
  constexpr std::size_t flush_bytes = 16;  // more than the empty block that a flush adds
  struct Stream : z_stream {
    Stream() : z_stream{} {
      // The fastest level, since compression is by far the slowest step.
      if (deflateInit2(this, Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS, memory_level,
                       Z_DEFAULT_STRATEGY) != Z_OK) {
        throw std::bad_alloc();
      }
    }
    Stream(const Stream&) = delete;
    Stream(Stream&&) = delete;
    Stream& operator=(const Stream&) = delete;
    Stream& operator=(Stream&&) = delete;
    ~Stream() { deflateEnd(this); }
  } stream;

  // NOLINTNEXTLINE(*-const-cast): zlib only reads it
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(text.data()));
  stream.avail_in = static_cast<uInt>(text.size());
  const std::size_t room = deflateBound(&stream, text.size()) + flush_bytes;
  std::string blocks;
  do {
    blocks.resize(stream.total_out + room);
    stream.next_out = reinterpret_cast<Bytef*>(blocks.data() + stream.total_out);
    stream.avail_out = static_cast<uInt>(room);
    deflate(&stream, Z_SYNC_FLUSH);
  } while (stream.avail_out == 0);
  blocks.resize(stream.total_out);
  return blocks;
}

}  // namespace Keyfold::detail
