#pragma once

#include <zlib.h>

#include <memory>

namespace Keyfold::detail {

struct CloseGzipStream {
  void operator()(gzFile stream) const { gzclose(stream); }
};

/// An open zlib stream, which carries plain text as well.
using GzipStream = std::unique_ptr<gzFile_s, CloseGzipStream>;

}  // namespace Keyfold::detail
