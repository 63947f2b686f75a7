#include "../Multiply.hpp"

#include <cstdint>
#include <string>

template std::string tool::multiply<double, std::int64_t>(tool::Job&);
