#include "../Multiply.hpp"

#include <cstdint>
#include <string>

template std::string tool::multiply<std::int64_t, std::int64_t>(tool::Job&);
