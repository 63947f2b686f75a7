// What lanes tell each other, in groups that share a wavefront.

#include "map/OnInstance.hpp"

#include <Keyfold/core/TeamWorker.hpp>

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>

#include <cstdint>
#include <vector>

namespace Keyfold::test {
namespace {

struct Heard {
  std::int64_t before;
  std::int64_t beyond;
  std::uint32_t votes;
  int sum_so_far;
  int most;

  bool operator==(const Heard&) const = default;
};

template <int Width>
struct Exchange {
  Array<Heard> heard;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    using L = detail::Lanes<Width>;
    const int own = team.rank();
    const std::int64_t wide = std::int64_t{own} << 33;
    heard(own) = {L::from(wide, L::rank() - 1), L::from(wide, L::rank() + Width + 1),
                  L::ballot(own % 3 == 0), L::inclusive_sum(own), L::max(own)};
  }
};

TEMPLATE_TEST_CASE_SIG("a lane hears only its own group", "[lanes]", ((int Width), Width), 4, 8,
                       32) {
  std::vector<Heard> expected;
  for (int own = 0; own < detail::threads_per_team; ++own) {
    const std::int64_t first = own - (own % Width);
    Heard& heard = expected.emplace_back(Heard{(first + ((own + Width - 1) % Width)) << 33,
                                               (first + ((own + 1) % Width)) << 33, 0, 0, 0});
    for (int rank = 0; rank < Width; ++rank) {
      heard.most = static_cast<int>(first) + rank;
      heard.votes |= heard.most % 3 == 0 ? 1U << rank : 0;
      heard.sum_so_far += heard.most <= own ? heard.most : 0;
    }
  }
  const Exchange<Width> kernel{Array<Heard>("heard", expected.size())};
  detail::launch_teams("exchange", Exec{}, 1, kernel);
  CHECK((vector_of(Exec{}, kernel.heard) == expected));
}

}  // namespace
}  // namespace Keyfold::test
