#include <Keyfold/accumulator/TwoLevelAccumulator.hpp>

#include <cstdint>

using Keyfold::HashmapAccumulator;   // NOLINT(misc-unused-using-decls)
using Keyfold::TwoLevelAccumulator;  // NOLINT(misc-unused-using-decls)

#ifdef MISTAKE_REAL_KEY
// Error: AccumulatorKey
HashmapAccumulator<double, double> table;
#endif

#ifdef MISTAKE_MERGE_RULE_FOR_HASH
// Error: MergeRuleLike
HashmapAccumulator<int, double, Keyfold::Min> table;
#endif

#ifdef MISTAKE_MERGE_RULE_FOR_HASH_OF_TWO_LEVELS
// Error: MergeRuleLike
TwoLevelAccumulator<int, double, Keyfold::Or> table;
#endif

#ifdef MISTAKE_STANDARD_FUNCTOR_FOR_HASH
// Error: LeavesTheTable
HashmapAccumulator<int, double, std::plus<>> table;
#endif

#ifdef MISTAKE_HASH_FOR_VALUE
// Error: AccumulatorValue
HashmapAccumulator<int, Keyfold::Modulo> table;
#endif

#ifdef MISTAKE_SHARING_FOR_MERGE_RULE
// Error: MergeRuleOfTable
HashmapAccumulator<int, void, Keyfold::Modulo, Keyfold::Sequential> table;
#endif

#ifdef MISTAKE_WIDE_KEY
// Error: KeyThatMustNotNarrow
auto insert(const HashmapAccumulator<int, void>& table, std::int64_t key) {
  return table.insert(key);
}
#endif

#ifdef MISTAKE_WIDE_KEY_TOGETHER
// Error: KeyThatMustNotNarrow
auto insert(const HashmapAccumulator<int, void, Keyfold::Modulo, Keyfold::Sum,
                                     Keyfold::LanesTogether>& table,
            std::int64_t key) {
  return table.insert(Keyfold::LaneGroup<>{}, true, key);
}
#endif

#ifdef MISTAKE_REAL_KEY_SOUGHT
// Error: KeyThatMustNotNarrow
int find(const TwoLevelAccumulator<int, double>& table, double key) {
  return table.find(key);
}
#endif
