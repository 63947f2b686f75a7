#include "Emulator.hpp"

#include <Kokkos_Core.hpp>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>

#include <algorithm>
#include <array>
#include <memory>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

namespace Keyfold::test::emulator {
namespace {

namespace fibres = boost::context;

constexpr int lanes = 32;

/// Why a lane is not running.
enum class Wait : std::uint8_t { nothing, ballot, shuffle, lane_barrier, team_barrier, next_team };

struct Lane {
  fibres::fiber fibre;
  Wait wait = Wait::next_team;
  std::uint64_t posted = 0;
};

struct Group {
  std::array<Lane, lanes> members;
  /// What the lanes had posted when all had come to their latest call.
  std::array<std::uint64_t, lanes> exchanged{};
  std::uint32_t votes = 0;
};

class Machine {
 public:
  std::mt19937_64 random;
  int wavefront = lanes;

  void run_team(Place place, int count, const std::function<void(Place)>& kernel) {
    place_ = place;
    kernel_ = &kernel;
    while (std::ssize(groups_) < count) add_group();
    std::vector<int> runnable;
    do {
      runnable.resize(count);
      std::iota(runnable.begin(), runnable.end(), 0);
      for (const int group : runnable) wake(*groups_[group]);
      // A group may get far ahead of the others.
      while (!runnable.empty()) {
        std::swap(runnable[random() % runnable.size()], runnable.back());
        for (auto turns = 1 + (random() % 16); turns > 0; --turns) {
          if (step(runnable.back())) continue;
          runnable.pop_back();
          break;
        }
      }
    } while (any_at_barrier(count));
  }

  [[nodiscard]] bool in_kernel() const { return running_ != nullptr; }

  /// Suspends the calling lane, and returns its group once it may go on.
  const Group& wait(Wait reason, std::uint64_t value = 0) {
    Lane& self = *running_;
    self.wait = reason;
    self.posted = value;
    pass_on(self.fibre);
    return *group_;
  }

 private:
  void add_group() {
    constexpr std::size_t stack_bytes = std::size_t{512} << 10;
    for (Lane& member : groups_.emplace_back(std::make_unique<Group>())->members) {
      member.fibre = {std::allocator_arg, fibres::protected_fixedsize_stack(stack_bytes),
                      [this](fibres::fiber&& previous) {
                        *suspended_ = std::move(previous);
                        for (; kernel_ != nullptr; wait(Wait::next_team)) (*kernel_)(place_);
                        return std::move(scheduler_);
                      }};
    }
  }

  static void wake(Group& group) {
    for (Lane& member : group.members) member.wait = Wait::nothing;
  }

  /// Suspends the caller in `own`. The next lane of the step runs or, after the last, the
  /// scheduler.
  void pass_on(fibres::fiber& own) {
    for (running_ = nullptr; running_ == nullptr && visited_ < lanes; ++visited_) {
      const int rank = static_cast<int>(
          (((visited_ * (order_ | 1U)) + (order_ >> 8U)) ^ (order_ >> 16U)) % lanes);
      if (group_->members[rank].wait == Wait::nothing) running_ = &group_->members[rank];
      lane = ((place_.group * lanes) + rank) & (wavefront - 1);
    }
    suspended_ = &own;
    fibres::fiber previous = std::move(in_kernel() ? running_->fibre : scheduler_).resume();
    *suspended_ = std::move(previous);
  }

  /// Runs each lane of a group that can, and says whether the group can then go on by itself.
  bool step(int index) {
    Group& group = *(group_ = groups_[index].get());
    place_.group = index;
    order_ = random();
    visited_ = 0;
    pass_on(scheduler_);
    const Wait reason = group.members[0].wait;
    bool agreed = true;
    for (const Lane& member : group.members) {
      if (member.wait == Wait::nothing) return true;
      agreed = agreed && member.wait == reason;
    }
    if (!agreed) Kokkos::abort("emulator: the lanes of a group made different calls");
    if (reason >= Wait::team_barrier) return false;
    group.votes = 0;
    for (int rank = 0; rank < lanes; ++rank) {
      group.exchanged[rank] = group.members[rank].posted;
      group.votes |= static_cast<std::uint32_t>(group.members[rank].posted & 1U) << rank;
    }
    wake(group);
    return true;
  }

  [[nodiscard]] bool any_at_barrier(int count) const {
    const auto waiting = std::count_if(
        groups_.begin(), groups_.begin() + count,
        [](const auto& group) { return group->members[0].wait == Wait::team_barrier; });
    if (waiting % count != 0) Kokkos::abort("emulator: a part of a team missed its barrier");
    return waiting > 0;
  }

  std::vector<std::unique_ptr<Group>> groups_;
  const std::function<void(Place)>* kernel_ = nullptr;
  Place place_{};
  fibres::fiber scheduler_;
  fibres::fiber* suspended_ = nullptr;  ///< where the fibre that has just stopped is to be kept
  Group* group_ = nullptr;
  std::uint64_t order_ = 0;  ///< picks a permutation of the lanes for one step
  unsigned visited_ = 0;
  Lane* running_ = nullptr;
};

/// It is never destroyed, since its fibres do not end.
Machine& machine() {
  static Machine& only = *new Machine;  // NOLINT(*-owning-memory, *-non-const-global-variables)
  return only;
}

}  // namespace

void reset(std::uint64_t seed, int wavefront_width) {
  machine().random.seed(seed);
  machine().wavefront = wavefront_width;
}

int wavefront_width() {
  return machine().wavefront;
}

void run(int teams, int groups, std::size_t scratch_bytes,
         const std::function<void(Place)>& kernel) {
  std::vector<int> order(teams);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, machine().random);
  std::vector<std::byte> scratch(scratch_bytes);
  for (const int team : order) {
    std::ranges::fill(scratch, static_cast<std::byte>(machine().random()));
    machine().run_team({team, 0, scratch.data()}, groups, kernel);
  }
}

void lane_barrier() {
  machine().wait(Wait::lane_barrier);
}

void team_barrier() {
  machine().wait(Wait::team_barrier);
}

std::uint64_t ballot(bool vote) {
  const std::uint64_t votes = machine().wait(Wait::ballot, vote ? 1 : 0).votes;
  if (machine().wavefront == lanes) return votes;
  const std::uint64_t others = machine().random() >> lanes;
  return lane < lanes ? (others << lanes) | votes : (votes << lanes) | others;
}

std::uint64_t shuffle(std::uint64_t value, int source, int width) {
  const Group& group = machine().wait(Wait::shuffle, value);
  const int from = ((lane & ~(width - 1)) + source) & (machine().wavefront - 1);
  return from / lanes == lane / lanes ? group.exchanged[from % lanes] : machine().random();
}

void pause() {
  if (machine().in_kernel() && machine().random() % 4 == 0) machine().wait(Wait::nothing);
}

}  // namespace Keyfold::test::emulator
