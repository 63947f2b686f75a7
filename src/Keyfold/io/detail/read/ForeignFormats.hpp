#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace Keyfold::detail {

/// What a file that opens with `bytes`, after any gzip is undone, is instead of Matrix Market text,
/// and what to do about it. It is empty for text.
inline std::string_view foreign_format(std::string_view bytes) {
  using namespace std::string_view_literals;
  struct Signature {
    std::string_view magic;
    std::string_view format;
    std::size_t offset = 0;
  };
  constexpr auto tar = "a tar archive; unpack it with tar -xf, and name the .mtx file in it"sv;
  constexpr auto wide = "UTF-16 or UTF-32 text; save it as ASCII or UTF-8"sv;
  constexpr std::size_t in_tar_header = 257;
  static constexpr auto signatures = std::to_array<Signature>({
      {"ustar\0"sv, tar, in_tar_header},
      {"ustar  \0"sv, tar, in_tar_header},
      {"BZh", "compressed with bzip2, and only gzip is read; unpack it with bunzip2"},
      {"\3757zXZ", "compressed with xz, and only gzip is read; unpack it with unxz"},
      {"]\0\0"sv, "compressed with lzma, and only gzip is read; unpack it with unlzma"},
      {"\x28\xB5\x2F\xFD", "compressed with zstd, and only gzip is read; unpack it with unzstd"},
      {"\x04\x22\x4D\x18", "compressed with lz4, and only gzip is read; unpack it with unlz4"},
      {"LZIP", "compressed with lzip, and only gzip is read; unpack it with lzip -d"},
      {"\x1F\x9D", "compressed with compress, and only gzip is read; unpack it with gunzip"},
      {"\x1F\x8B", "gzipped twice; unpack it once with gunzip"},
      {"PK\3\4", "a zip archive; unpack it with unzip, and name the .mtx file in it"},
      {"7z\xBC\xAF", "a 7z archive; unpack it, and name the .mtx file in it"},
      {"Rar!", "a RAR archive; unpack it, and name the .mtx file in it"},
      {"MATLAB ", "a MATLAB file; get or save the matrix in the Matrix Market format"},
      {"\xFF\xFE", wide},
      {"\xFE\xFF", wide},
      {"\0\0\xFE\xFF"sv, wide},
      {"%\0"sv, wide},
      {"\0%\0"sv, wide},
  });
  for (const auto& [magic, format, offset] : signatures) {
    if (bytes.substr(std::min(offset, bytes.size())).starts_with(magic)) return format;
  }
  const std::string_view before_banner = bytes.substr(0, bytes.find('%'));
  return before_banner.find('\0') != std::string_view::npos ? "binary, and not text" : "";
}

}  // namespace Keyfold::detail
