#pragma once

/// @mainpage
/// This is the reference for every public name. README.md and the pages in docs/ are the manual.
///
/// - Inside kernels: Keyfold::HashmapAccumulator, Keyfold::TwoLevelAccumulator and
/// Keyfold::LaneGroup.
/// - Sparse matrices: Keyfold::CsrMatrix, Keyfold::spgemm() and Keyfold::SpgemmPlan; also
///   Keyfold::transpose(), Keyfold::add(), Keyfold::galerkin() and Keyfold::jacobi().
/// - Maps for a whole device: Keyfold::Map, Keyfold::Set and Keyfold::CoordinateMap.
/// - Scans: Keyfold::inclusive_scan_by_key(), Keyfold::exclusive_scan_by_key() and
///   Keyfold::reduce_by_key().
///
/// `<Keyfold.hpp>` includes all of those. The parts that need another library have headers of their
/// own: Keyfold::read_matrix_market(), Keyfold::kk and Keyfold::petsc.

/// @namespace Keyfold
/// Accumulators, maps, scans and sparse matrix operations on Kokkos.
/// A call from the host takes an execution space instance first, and runs its kernels there.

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
