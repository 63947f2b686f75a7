#include "../Multiply.hpp"

#include <cstdint>
#include <string>

template std::string tool::multiply<tool::Complex, std::int32_t>(tool::Job&);
