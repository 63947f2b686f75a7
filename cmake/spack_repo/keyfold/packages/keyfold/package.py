import os
from pathlib import Path

from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage

from spack.package import *


class Keyfold(CMakePackage, CudaPackage, ROCmPackage):
    """A team-level hashmap accumulator and a sparse matrix product for Kokkos."""

    # The checkout that holds this recipe.
    git = Path(__file__).resolve().parents[5].as_uri()

    test_requires_compiler = True

    version("main", branch="main")

    variant("openmp", default=False, description="Run on Kokkos' OpenMP backend")
    variant("io", default=True, description="Read and write Matrix Market files")
    variant("petsc", default=False, description="Multiply PETSc's matrices across MPI ranks")
    variant("tool", default=True, when="+io", description="Install keyfold-spgemm")
    variant("benchmarks", default=False, when="+io", description="Install the benchmarks")
    variant("kokkos-kernels", default=False, description="Drop-in calls for Kokkos Kernels")

    depends_on("c", type="build", when="+benchmarks")
    depends_on("cxx", type="build")
    depends_on("cmake@4.4:", type="build")
    depends_on("zlib-api", when="+io")
    depends_on("petsc@3.18: +mpi", when="+petsc")
    depends_on("mpi", when="+petsc")
    depends_on("pkgconfig", type=("build", "run"), when="+petsc")
    depends_on("cli11", when="+tool")
    depends_on("cli11", when="+benchmarks")
    depends_on("benchmark", when="+benchmarks")
    depends_on("kokkos-kernels@4.5:", when="+kokkos-kernels")

    depends_on("kokkos@4.5:5 cxxstd=20")
    depends_on("kokkos+openmp", when="+openmp")
    depends_on("kokkos+cuda", when="+cuda")
    for arch in CudaPackage.cuda_arch_values:
        depends_on(f"kokkos+cuda cuda_arch={arch}", when=f"+cuda cuda_arch={arch}")
    for target in ROCmPackage.amdgpu_targets:
        depends_on(f"kokkos+rocm amdgpu_target={target}", when=f"+rocm amdgpu_target={target}")

    conflicts("+cuda", when="cuda_arch=none", msg="Name the GPU, as in cuda_arch=90")
    conflicts("+rocm", when="amdgpu_target=none", msg="Name the GPU, as in amdgpu_target=gfx942")
    conflicts("+cuda", when="+rocm", msg="Kokkos takes one GPU backend")
    conflicts("%cxx=gcc", when="^kokkos+cuda~wrapper", msg="GCC needs kokkos+wrapper for CUDA")
    for programs in ("+tool", "+benchmarks"):
        for backend in ("+cuda", "+rocm"):
            conflicts(
                f"^kokkos+cmake_lang{backend}",
                when=programs,
                msg="Keyfold's programs are compiled as C++, not as CMake's CUDA or HIP language",
            )
    conflicts("%gcc@:15", when="^kokkos~cuda", msg="Without CUDA, Keyfold needs GCC 16")
    conflicts("%gcc@:11", msg="nvcc needs the C++20 library of GCC 12 or later")

    def kokkos_args(self):
        """Kokkos, and the compiler that its backend needs. A reused Kokkos may have a backend
        that this package's variants did not ask for."""
        args = [self.define("Kokkos_ROOT", self["kokkos"].prefix)]
        if self.spec.satisfies("^kokkos+wrapper"):
            args.append(self.define("CMAKE_CXX_COMPILER", self["kokkos"].kokkos_cxx))
        elif self.spec.satisfies("^kokkos+rocm"):
            args.append(self.define("CMAKE_CXX_COMPILER", self.spec["hip"].hipcc))
        return args

    def cmake_args(self):
        return self.kokkos_args() + [
            self.define_from_variant("Keyfold_ENABLE_IO", "io"),
            self.define_from_variant("Keyfold_ENABLE_PETSC", "petsc"),
            self.define_from_variant("Keyfold_ENABLE_KOKKOS_KERNELS", "kokkos-kernels"),
            self.define("Keyfold_ENABLE_EXAMPLES", self.spec.satisfies("+tool")),
            self.define("Keyfold_ENABLE_BENCHMARKS", self.spec.satisfies("+benchmarks")),
            self.define("Keyfold_ENABLE_TESTS", False),
        ]

    def test_examples(self):
        """build the installed examples against the installed package, and run them"""
        tools = self.spec["cmake"].prefix.bin
        cmake = Executable(tools.cmake)
        cmake(
            f"-S{self.prefix.share.doc.Keyfold.example}",
            "-Bexamples",
            self.define("CMAKE_PREFIX_PATH", [self.prefix, *get_cmake_prefix_path(self)]),
            self.define("CMAKE_CXX_COMPILER", os.environ["CXX"]),
            *self.kokkos_args(),
        )
        cmake("--build", "examples")
        Executable(tools.ctest)("--test-dir", "examples", "--output-on-failure")
