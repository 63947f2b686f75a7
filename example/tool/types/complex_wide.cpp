#include "../Multiply.hpp"

#include <cstdint>
#include <string>

template std::string tool::multiply<tool::Complex, std::int64_t>(tool::Job&);
