#pragma once

#include <Keyfold/accumulator/HashmapAccumulator.hpp>
#include <Keyfold/accumulator/TwoLevelAccumulator.hpp>
#include <Keyfold/sparse/Copy.hpp>
#include <Keyfold/sparse/CsrMatrix.hpp>
#include <Keyfold/sparse/Transpose.hpp>
#include <Keyfold/spgemm/Spgemm.hpp>
#include <Keyfold/spgemm/SpgemmPlan.hpp>
