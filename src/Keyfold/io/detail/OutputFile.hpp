#pragma once

#include <Keyfold/io/detail/GzipStream.hpp>
#include <Keyfold/io/detail/Replacement.hpp>

#include <unistd.h>
#include <zlib.h>

#include <filesystem>
#include <string_view>

namespace Keyfold::detail {

/// Text on its way to a file, gzipped if the name ends in .gz. The file changes only on commit().
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path) : target_(path) {
    // The fastest level, since compression is serial and by far the slowest step.
    stream_.reset(gzdopen(::dup(target_.descriptor()), path.extension() == ".gz" ? "wb1" : "wbT"));
    target_.require(stream_ != nullptr);
  }

  void write(std::string_view text) {
    target_.require(gzfwrite(text.data(), 1, text.size(), stream_.get()) == text.size());
  }

  void commit() {
    target_.require(gzclose(stream_.release()) == Z_OK);
    target_.commit();
  }

 private:
  Replacement target_;
  GzipStream stream_;
};

}  // namespace Keyfold::detail
