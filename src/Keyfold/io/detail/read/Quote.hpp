#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdio>
#include <string>
#include <string_view>
#include <utility>

namespace Keyfold::detail {

/// The names of the characters that pass for a blank, for a sign or for nothing.
inline std::string_view character_name(unsigned code) {
  static constexpr auto names = std::to_array<std::pair<unsigned, std::string_view>>({
      {0x0000, " null"},
      {0x000B, " vertical tab"},
      {0x000C, " form feed"},
      {0x001A, " Ctrl-Z"},
      {0x001B, " escape"},
      {0x007F, " delete"},
      {0x0085, " next line"},
      {0x00A0, " no-break space"},
      {0x00AD, " soft hyphen"},
      {0x2002, " en space"},
      {0x2003, " em space"},
      {0x2007, " figure space"},
      {0x2009, " thin space"},
      {0x200A, " hair space"},
      {0x200B, " zero-width space"},
      {0x200C, " zero-width non-joiner"},
      {0x200D, " zero-width joiner"},
      {0x200E, " left-to-right mark"},
      {0x200F, " right-to-left mark"},
      {0x2010, " hyphen"},
      {0x2011, " non-breaking hyphen"},
      {0x2012, " figure dash"},
      {0x2013, " en dash"},
      {0x2014, " em dash"},
      {0x2028, " line separator"},
      {0x2029, " paragraph separator"},
      {0x202F, " narrow no-break space"},
      {0x2060, " word joiner"},
      {0x2212, " minus sign"},
      {0x3000, " ideographic space"},
      {0xFEFF, " byte-order mark"},
      {0xFF0D, " full-width hyphen-minus"},
  });
  for (const auto& [known, name] : names)
    if (known == code) return name;
  return {};
}

/// Takes the first UTF-8 character from `text`, or else the first byte, and names it.
inline std::string take_character(std::string_view& text) {
  const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(text[i]); };
  const auto ones = static_cast<std::size_t>(std::countl_one(byte(0)));
  const std::size_t length = std::max<std::size_t>(ones, 1);
  bool valid = ones != 1 && ones <= 4 && length <= text.size();
  unsigned code = byte(0) & (0x7FU >> ones);
  for (std::size_t i = 1; valid && i < length; ++i) {
    valid = std::countl_one(byte(i)) == 1;
    code = (code << 6U) | (byte(i) & 0x3FU);
  }
  std::array<char, 16> number{};
  static_cast<void>(std::snprintf(number.data(), number.size(), valid ? "U+%04X" : "byte 0x%02X",
                                  valid ? code : byte(0)));
  text.remove_prefix(valid ? length : 1);
  return std::string("<").append(number.data()).append(valid ? character_name(code) : "") + '>';
}

/// A word of the file, made fit for a message: short, and with each character that is not printable
/// ASCII named. The first of those is shown however long the word is.
inline std::string quote(std::string_view word) {
  constexpr std::size_t longest = 40;
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~'; };
  std::string text;
  bool named = false;
  while (!word.empty() && text.size() < longest) {
    if (is_plain(word.front())) {
      text += word.front();
      word.remove_prefix(1);
    } else {
      text += take_character(word);
      named = true;
    }
  }
  if (!word.empty()) text += "...";
  word.remove_prefix(std::ranges::find_if_not(word, is_plain) - word.begin());
  if (!named && !word.empty()) text += take_character(word);
  return '\'' + text + '\'';
}

}  // namespace Keyfold::detail
