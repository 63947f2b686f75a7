#include "Multiply.hpp"

#include <cstdint>

template void tool::multiply<tool::Complex, std::int64_t>(tool::Job&);
