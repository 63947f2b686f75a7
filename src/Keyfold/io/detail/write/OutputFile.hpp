#pragma once

#include <Keyfold/io/detail/write/Deflate.hpp>
#include <Keyfold/io/detail/write/Replacement.hpp>

#include <filesystem>
#include <string>
#include <string_view>

namespace Keyfold::detail {

/// Text on its way to a file, gzipped if the name ends in .gz. The file changes only on commit().
class OutputFile {
 public:
  /// Some text, ready to be written. The text must outlive it.
  struct Piece {
    std::string_view text;
    std::string blocks;
    TextDigest digest;
  };

  explicit OutputFile(const std::filesystem::path& path)
      : target_(path), gzipped_(path.extension() == ".gz") {
    if (gzipped_) target_.write(gzip_header);
  }

  /// Any number of threads may call this at once, and one may write meanwhile.
  [[nodiscard]] Piece prepare(std::string_view text) const {
    return gzipped_ ? Piece{text, deflated(text), TextDigest::of(text)} : Piece{text, {}, {}};
  }

  void write(const Piece& piece) {
    target_.write(gzipped_ ? piece.blocks : piece.text);
    digest_.append(piece.digest);
  }

  void commit() {
    if (gzipped_) target_.write(gzip_trailer(digest_));
    target_.commit();
  }

 private:
  Replacement target_;
  bool gzipped_;
  TextDigest digest_;
};

}  // namespace Keyfold::detail
