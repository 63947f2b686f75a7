#pragma once

#include <Keyfold/accumulator/HashmapAccumulator.hpp>
#include <Keyfold/accumulator/TwoLevelAccumulator.hpp>
#include <Keyfold/map/CoordinateMap.hpp>
#include <Keyfold/map/Map.hpp>
#include <Keyfold/scan/ScanByKey.hpp>
#include <Keyfold/sparse/Copy.hpp>
#include <Keyfold/sparse/CsrMatrix.hpp>
#include <Keyfold/sparse/Transpose.hpp>
#include <Keyfold/spgemm/Add.hpp>
#include <Keyfold/spgemm/Galerkin.hpp>
#include <Keyfold/spgemm/Jacobi.hpp>
#include <Keyfold/spgemm/Spgemm.hpp>
#include <Keyfold/spgemm/SpgemmPlan.hpp>
