#include "Multiply.hpp"

#include <cstdint>

template void tool::multiply<double, std::int32_t>(tool::Job&);
