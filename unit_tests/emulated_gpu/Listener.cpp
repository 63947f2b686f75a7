#include "Emulator.hpp"

#include <catch2/catch_get_random_seed.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>

#include <cstdint>
#include <cstdlib>
#include <string_view>

namespace Keyfold::test {
namespace {

/// Seeds the emulator anew for each part of each test, so that a failure repeats in a run of that
/// test alone, with the same --rng-seed and KEYFOLD_WAVEFRONT.
struct SeedEmulator : Catch::EventListenerBase {
  using EventListenerBase::EventListenerBase;

  void testCasePartialStarting(const Catch::TestCaseInfo& /*test*/, std::uint64_t part) override {
    const char* width = std::getenv("KEYFOLD_WAVEFRONT");  // NOLINT(concurrency-mt-unsafe)
    const bool narrow = width != nullptr && std::string_view(width) == "32";
    emulator::reset((part << 32U) + Catch::getSeed(), narrow ? 32 : 64);
  }
};

CATCH_REGISTER_LISTENER(SeedEmulator)

}  // namespace
}  // namespace Keyfold::test
