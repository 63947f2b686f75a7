#pragma once

#include <Keyfold/backend/Mailbox.hpp>
#include <Keyfold/backend/StreamMemory.hpp>
#include <Keyfold/core/Arguments.hpp>
#include <Keyfold/core/Footprint.hpp>
#include <Keyfold/core/Loops.hpp>
#include <Keyfold/core/TeamWorker.hpp>
#include <Keyfold/scan/detail/ByLanes.hpp>
#include <Keyfold/scan/detail/Chunked.hpp>
#include <Keyfold/scan/detail/Problem.hpp>
#include <Keyfold/scan/detail/Tuning.hpp>
#include <Keyfold/scan/detail/Vendor.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>

// Scans and reductions that use a whole execution space instance.

namespace Keyfold::detail {

template <class Exec, class Runs, class Output>
void run_chunked(const std::string& label, const Exec& exec, const Runs& runs,
                 const Output& output) {
  using Steps = Chunked<Runs, Output>;
  const auto chunks = static_cast<int>(
      std::clamp<std::int64_t>(runs.count / scan_tuning::least_chunk, 1,
                               std::min(exec.concurrency(), scan_tuning::most_chunks)));
  const Temporary<typename Steps::Summary, Exec> summaries(exec, chunks);
  const Steps steps{runs, output, chunks, summaries.data()};
  if (steps.summarises()) {
    Kokkos::parallel_for(label + "::summarise",
                         Kokkos::RangePolicy<Exec, typename Steps::Summarise>(exec, 0, chunks),
                         steps);
  }
  Kokkos::parallel_for(label + "::finish",
                       Kokkos::RangePolicy<Exec, typename Steps::Finish>(exec, 0, chunks), steps);
}

template <class Exec, class Runs, class Output>
void run_by_lanes(const std::string& label, const Exec& exec, const Runs& runs,
                  const Output& output) {
  const std::int64_t span =
      round_up(divide_up(runs.count, scan_tuning::most_chunks), scan_tuning::lane_chunk_unit);
  const auto chunks = static_cast<int>(divide_up(runs.count, span));
  const Temporary<ChunkSummary<typename Runs::fold_type>, Exec> summaries(exec,
                                                                          chunks > 1 ? chunks : 0);
  const auto launch = [&]<bool Finish>(const char* name, std::bool_constant<Finish>) {
    // One resident team leaves registers for whatever the user's functors take.
    launch_teams<1>(label + name, exec, divide_up(chunks, groups_per_team),
                    ByLanes<Runs, Output, Finish>{runs, output, chunks, span, summaries.data()});
  };
  if (chunks > 1) launch("::summarise", std::false_type{});
  launch("::finish", std::true_type{});
}

template <class Exec, class Runs, class Output>
void run_on(const char* label, const Exec& exec, const Runs& runs, const Output& output) {
  constexpr std::int64_t most = suits_vendor<Runs, Output> ? VendorScans<Exec>::most_items : 0;
  if constexpr (most > 0)
    if (runs.count <= most) return run_vendor(exec, runs, output);
  if constexpr (is_cpu<Exec>) {
    run_chunked(label, exec, runs, output);
  } else if constexpr (most < std::numeric_limits<std::int64_t>::max()) {
    run_by_lanes(label, exec, runs, output);
  }
}

template <class Sequence, class T>
struct CopyItems {
  Sequence from;
  T* to;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { to[i] = from[i]; }
};

/// The first `count` items of a View, or a copy of them if an output would overwrite them.
template <class Exec, class View>
class SafeInput {
  using Item = typename View::non_const_value_type;
  using Sequence = decltype(input_of(std::declval<View>()));

 public:
  SafeInput(const Exec& exec, const View& view, std::size_t count, bool endangered)
      : copy_(exec, endangered ? count : 0), items_(input_of(view)) {
    if (!endangered) return;
    Kokkos::parallel_for("Keyfold::scan::copy_input", range(exec, count),
                         CopyItems<Sequence, Item>{items_, copy_.data()});
    items_ = laid_out_as<View, const Item>(copy_.data(), 1);
  }

  [[nodiscard]] Sequence items() const { return items_; }

 private:
  Temporary<Item, Exec> copy_;
  Sequence items_;
};

template <class Fold, class Exec, class Keys, class Values, class Out, class Init, class Equal,
          class Op>
void scan_on(const char* label, const Exec& exec, const Keys& keys, const Values& values,
             const Out& out, const Init& init, const Equal& equal, const Op& op) {
  const std::size_t count = keys.size();
  require_items(label, "values", values.size(), count);
  require_items(label, "the output", out.size(), count);
  if (count == 0) return;
  const Kokkos::Profiling::ScopedRegion region(label);
  const Footprint written(out, count);
  const auto overwritten = [&](const Footprint& input) {
    return VendorScans<Exec>::in_place ? input.spoilt_by(written) : input.overlaps(written);
  };
  const SafeInput safe_keys(exec, keys, count, overwritten({keys, count}));
  const SafeInput safe_values(exec, values, count, overwritten({values, count}));
  run_on(label, exec, runs_of<Fold>(count, safe_keys.items(), safe_values.items(), equal, op),
         Scanned<decltype(output_of(out)), Init>{output_of(out), init});
}

template <class Exec, class Keys, class Values, class KeysOut, class ValuesOut, class Equal,
          class Op>
std::size_t reduce_on(const Exec& exec, const Keys& keys, const Values& values,
                      const KeysOut& keys_out, const ValuesOut& values_out, const Equal& equal,
                      const Op& op) {
  constexpr const char* label = "Keyfold::reduce_by_key";
  const std::size_t count = keys.size();
  require_items(label, "values", values.size(), count);
  Written(label, "values_out", values_out, count).apart_from("keys_out", keys_out);
  if (count == 0) return 0;
  const Kokkos::Profiling::ScopedRegion region(label);
  const auto overwritten = [&](const Footprint& input) {
    return input.overlaps({keys_out, count}) || input.overlaps({values_out, count});
  };
  const SafeInput safe_keys(exec, keys, count, overwritten({keys, count}));
  const SafeInput safe_values(exec, values, count, overwritten({values, count}));

  auto output = reduced_into(keys_out, values_out);
  output.total = mailbox<std::int64_t, Exec>();
  run_on(
      label, exec,
      runs_of<FoldOf<Values, ValuesOut>>(count, safe_keys.items(), safe_values.items(), equal, op),
      output);
  exec.fence(label);
  const auto runs = static_cast<std::size_t>(*output.total);
  require_items(label, "the shorter output", output.room, runs);
  return runs;
}

}  // namespace Keyfold::detail
