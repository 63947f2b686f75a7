#pragma once

#include <concepts>
#include <cstdint>

namespace Keyfold {

/// What an insert did with its key.
enum class InsertStatus : std::uint8_t {
  inserted,      ///< the key was new; of all who insert one key, exactly one is told so
  merged,        ///< the key was there
  full,          ///< the key is new and every slot is taken; nothing changed
  reserved_key,  ///< the key is the one that marks empty slots; nothing changed
  idle,          ///< the lane had nothing to insert
};

/// The slot of a key that is not in the table.
inline constexpr int no_slot = -1;

/// The outcome of inserting one key. Check it, since a full table reports no other error.
struct [[nodiscard]] InsertResult {
  InsertStatus status;  ///< whether the key was new, known or refused
  int slot;             ///< where the key is, or no_slot
};

/// Any number of threads and lanes may insert at once.
struct Concurrent {};

/// Many may insert at once, but between two barriers no two of them insert the same key, as when
/// lanes share one row of a matrix. Values are merged with no atomics.
struct DistinctKeys {};

/// One group of lanes has the table, and they insert together, each a different key. Entries are
/// packed in order of arrival, and nothing is atomic. On a GPU this is the fastest by far.
struct LanesTogether {};

/// One thread uses the table, with no atomics at all. A CPU and a GPU lay such a table out
/// differently.
struct Sequential {};

/// Who may insert into an accumulator at once: one of the four types above.
template <class T>
concept SharingMode = std::same_as<T, Concurrent> || std::same_as<T, DistinctKeys> ||
                      std::same_as<T, LanesTogether> || std::same_as<T, Sequential>;

}  // namespace Keyfold
