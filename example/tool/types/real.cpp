#include "../Multiply.hpp"

#include <cstdint>
#include <string>

template std::string tool::multiply<double, std::int32_t>(tool::Job&);
