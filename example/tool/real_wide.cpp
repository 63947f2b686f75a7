#include "Multiply.hpp"

#include <cstdint>

template void tool::multiply<double, std::int64_t>(tool::Job&);
