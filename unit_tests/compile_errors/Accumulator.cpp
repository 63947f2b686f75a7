#include <Keyfold/accumulator/HashmapAccumulator.hpp>

using Keyfold::HashmapAccumulator;

#ifdef MISTAKE_REAL_KEY
// Error: AccumulatorKey
HashmapAccumulator<double, double> table;
#endif
