#pragma once

#include <functional>

namespace Keyfold::test {

/// Calls `work` again and again: first with the calling thread's first `new` failing, then its
/// second, and so on. After each failure, which must come out as an exception, it calls `check`.
/// Returns the number of failures, once `work` has run to its end.
int fail_each_allocation(const std::function<void()>& work, const std::function<void()>& check);

}  // namespace Keyfold::test
