#include "Multiply.hpp"

#include <cstdint>

template void tool::multiply<tool::Complex, std::int32_t>(tool::Job&);
