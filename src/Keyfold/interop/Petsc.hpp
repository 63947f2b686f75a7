#pragma once

#include <Keyfold/interop/PetscGalerkin.hpp>
#include <Keyfold/interop/PetscSpgemm.hpp>
