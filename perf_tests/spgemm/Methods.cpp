#include "Methods.hpp"

#include <array>

namespace bench {

std::vector<Method> all_methods() {
  std::vector<Method> methods;
  const auto add = [&](const std::vector<Method>& more) {
    methods.insert(methods.end(), more.begin(), more.end());
  };
  add(keyfold_methods());
  add(example_methods());
#ifdef KEYFOLD_HAVE_CUSPARSE
  add(cusparse_methods());
#endif
#ifdef KEYFOLD_HAVE_KOKKOS_KERNELS
  add(kokkos_kernels_methods());
#endif
#ifdef KEYFOLD_HAVE_MKL
  add(mkl_methods());
#endif
#ifdef KEYFOLD_HAVE_GRAPHBLAS
  add(graphblas_methods());
#endif
  return methods;
}

std::string name_of(const Method& method) {
  constexpr std::array phases{"first", "unsorted", "plan", "reuse", "checked"};
  return method.library + ":" + phases.at(static_cast<std::size_t>(method.phase));
}

}  // namespace bench
