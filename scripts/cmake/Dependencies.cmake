# Finds every dependency, and names all that are missing at once: to the user, and to scripts/setup
# in missing-packages.txt.
set(missing "")
set(missing_list ${PROJECT_BINARY_DIR}/missing-packages.txt)
file(WRITE ${missing_list} "")

macro(gpukit_note_missing package debian_package)
  string(APPEND missing "\n  ${package} (on Debian: ${debian_package})")
  file(APPEND ${missing_list} "${debian_package}\n")
endmacro()

# gpukit_require(TARGET DEBIAN_PACKAGE [LEAST_VERSION])
# TARGET starts with its package's name. A project that holds gpukit may have made it already.
macro(gpukit_require target debian_package)
  string(REGEX REPLACE "::.*" "" package ${target})
  if(NOT TARGET ${target})
    find_package(${package} ${ARGN} QUIET)
  endif()
  if(NOT TARGET ${target})
    string(JOIN " >= " wanted ${package} ${ARGN})
    gpukit_note_missing("${wanted}" ${debian_package})
  endif()
endmacro()

# Left alone, CMake would pair a conda environment's libraries with the system's headers.
list(APPEND CMAKE_PREFIX_PATH $ENV{CONDA_PREFIX} ${GPUKIT_UNPACKED_PREFIX})
gpukit_require(Threads::Threads libc6-dev)
gpukit_require(CLI11::CLI11 libcli11-dev)
gpukit_require(nlohmann_json::nlohmann_json nlohmann-json3-dev)
gpukit_require(RapidJSON::headers rapidjson-dev)
gpukit_require(fmt::fmt libfmt-dev)
gpukit_require(hwy::hwy libhwy-dev)
gpukit_require(Hwloc::hwloc libhwloc-dev 2.5)
gpukit_require(LibElf::elf libelf-dev)
gpukit_require(BoostMath::headers libboost-math-dev)
if(GPUKIT_TESTS)
  gpukit_require(doctest::doctest doctest-dev)
endif()

# Kokkos is only located here, and loaded in per_kokkos. One that the user names is never replaced
# by another.
if(NOT DEFINED Kokkos_ROOT AND DEFINED ENV{Kokkos_ROOT})
  set(Kokkos_ROOT $ENV{Kokkos_ROOT} CACHE PATH "The Kokkos installation to measure")
endif()
set(package_folders
  lib/cmake/Kokkos lib64/cmake/Kokkos lib/${CMAKE_LIBRARY_ARCHITECTURE}/cmake/Kokkos)
if(TARGET Kokkos::kokkos)
  # The project that holds gpukit has chosen it.
elseif(Kokkos_ROOT)
  find_path(Kokkos_DIR KokkosConfig.cmake
    PATHS ${Kokkos_ROOT} PATH_SUFFIXES ${package_folders} NO_DEFAULT_PATH)
  if(NOT Kokkos_DIR)
    file(WRITE ${missing_list} "")
    message(FATAL_ERROR "Kokkos_ROOT is ${Kokkos_ROOT}, which holds no Kokkos installation: "
                        "it should have lib/cmake/Kokkos/KokkosConfig.cmake.")
  endif()
else()
  find_path(Kokkos_DIR KokkosConfig.cmake
    PATHS ${CMAKE_PREFIX_PATH} ENV CMAKE_PREFIX_PATH ${CMAKE_SYSTEM_PREFIX_PATH}
    PATH_SUFFIXES ${package_folders} NO_DEFAULT_PATH)
  if(NOT Kokkos_DIR)
    gpukit_note_missing("Kokkos, or Kokkos_ROOT to name your own" libtrilinos-kokkos-dev)
  endif()
endif()

if(missing)
  message(FATAL_ERROR "These libraries were not found:${missing}\n"
                      "Install them, or add their prefix to CMAKE_PREFIX_PATH.")
endif()

# gpukit_describe_worker(TARGET)
# Says which Kokkos and backends a worker has. scripts/setup ends with these lines of the log.
function(gpukit_describe_worker worker)
  # A Kokkos that is part of Trilinos gives the version of Trilinos, and its own only in a header.
  find_file(header KokkosCore_config.h PATHS ${Kokkos_INCLUDE_DIRS} NO_DEFAULT_PATH NO_CACHE)
  if(header)
    file(STRINGS ${header} line REGEX "^#define KOKKOS_VERSION ")
    string(REGEX MATCH "[0-9]+" number "${line}")
    math(EXPR major "${number} / 10000")
    math(EXPR minor "${number} / 100 % 100")
    math(EXPR patch "${number} % 100")
    set(Kokkos_VERSION ${major}.${minor}.${patch})
  endif()
  string(JOIN ", " backends ${Kokkos_DEVICES})
  string(TOLOWER "${backends}" backends)
  message(STATUS "${worker}: Kokkos ${Kokkos_VERSION} with ${backends}, from ${Kokkos_DIR}")
endfunction()
