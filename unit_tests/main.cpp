#include <Kokkos_Core.hpp>
#include <catch2/catch_session.hpp>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <thread>

int main(int argc, char** argv) {
  // Teams need two threads to race, and more than a few only slow the small cases down. The user's
  // own KOKKOS_NUM_THREADS stands.
  const unsigned threads = std::clamp(std::thread::hardware_concurrency(), 2U, 8U);
  // NOLINTBEGIN(concurrency-mt-unsafe): no thread has started
  setenv("KOKKOS_NUM_THREADS", std::to_string(threads).c_str(), /*replace=*/0);
  setenv("OMP_PROC_BIND", "false", /*replace=*/0);  // or Kokkos asks for it on every run
  // NOLINTEND(concurrency-mt-unsafe)

  const Kokkos::ScopeGuard kokkos(argc, argv);
  return Catch::Session().run(argc, argv);
}
