#pragma once

// A cache in front of cudaMalloc and cudaFree, which the linker redirects here for every library
// alike. On other backends there is nothing to cache, and these functions do nothing.

namespace bench {

/// From now on, keep freed blocks and hand them out again for requests of the same size.
void enable_allocation_cache();

/// Returns the kept blocks to the device.
void empty_allocation_cache();

}  // namespace bench
