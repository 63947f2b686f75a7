#pragma once

#include <Keyfold/io/MatrixMarketError.hpp>
#include <Keyfold/io/detail/read/ForeignFormats.hpp>
#include <Keyfold/io/detail/read/LineCursor.hpp>

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace Keyfold::detail {

/// Hands out a plain or gzipped file in whole lines, holding one block of it at a time.
class LineReader {
 public:
  /// Also the limit on a line. A block feeds many threads and still fits a shared cache.
  static constexpr std::size_t block_mebibytes = 4;

  explicit LineReader(std::filesystem::path path) : path_(std::move(path)) {
    file_.reset(gzopen(path_.c_str(), "rbe"));
    if (!file_) {
      throw MatrixMarketError(path_, "cannot open it: " + std::generic_category().message(errno));
    }
    gzbuffer(file_.get(), compressed_buffer_bytes);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// The number of the first line not yet consumed.
  [[nodiscard]] std::int64_t line() const { return line_; }

  /// The next lines, each with its newline; empty at the end of the file.
  [[nodiscard]] std::string_view peek() {
    if (lines_.empty()) refill();
    return lines_;
  }

  /// Moves past the first `bytes` of peek(), which hold `lines` lines.
  void consume(std::size_t bytes, std::int64_t lines) {
    lines_.remove_prefix(bytes);
    line_ += lines;
  }

 private:
  struct Close {
    void operator()(gzFile stream) const { gzclose(stream); }
  };

  static constexpr std::size_t block_bytes = block_mebibytes << 20U;
  static constexpr unsigned compressed_buffer_bytes = 128U << 10U;

  void refill() {
    char* const block = block_.get();
    std::char_traits<char>::move(block, partial_line_.data(), partial_line_.size());
    std::size_t size = partial_line_.size();
    size +=
        std::max(0, gzread(file_.get(), block + size, static_cast<unsigned>(block_bytes - size)));
    check_stream({block, size});
    if (size > 0 && size < block_bytes && block[size - 1] != '\n') block[size++] = '\n';

    const std::string_view text(block, size);
    if (line_ == 1) require_text(text);
    lines_ = text.substr(0, text.rfind('\n') + 1);
    partial_line_ = text.substr(lines_.size());
    if (lines_.empty() && !text.empty()) {
      if (text.find('\r') < size - 1) throw MatrixMarketError(path_, line_, lone_return);
      throw MatrixMarketError(
          path_, line_, "the line is longer than " + std::to_string(block_mebibytes) + " MiB");
    }
  }

  void require_text(std::string_view opening) const {
    const std::string_view format = foreign_format(opening);
    if (!format.empty()) throw MatrixMarketError(path_, std::string("the file is ").append(format));
  }

  void check_stream(std::string_view text) const {
    const int system_error = errno;
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_OK) return;
    const std::int64_t line = line_ + std::ranges::count(text, '\n');
    if (status == Z_BUF_ERROR) throw MatrixMarketError(path_, line, "the gzip stream is cut off");
    if (status == Z_DATA_ERROR) throw MatrixMarketError(path_, line, "the gzip stream is damaged");
    throw MatrixMarketError(path_,
                            "cannot read it: " + std::generic_category().message(system_error));
  }

  std::filesystem::path path_;
  std::unique_ptr<gzFile_s, Close> file_;  ///< zlib passes plain text through
  // A vector would zero the block, for the smallest file too
  std::unique_ptr<char[]> block_ = std::make_unique_for_overwrite<char[]>(block_bytes);
  std::string_view lines_;
  std::string_view partial_line_ = "";  // NOLINT(*-redundant-string-init): never a null pointer
  std::int64_t line_ = 1;
};

}  // namespace Keyfold::detail
