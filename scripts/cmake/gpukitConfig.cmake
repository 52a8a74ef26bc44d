# The CMake package: the targets gpukit::array and gpukit::stable_layout, and the functions
# gpukit_add_worker and gpukit_compile_with_kokkos. They use the Kokkos that the calling project
# finds, but the component stable_layout alone needs none.
include(${CMAKE_CURRENT_LIST_DIR}/StableLayout.cmake)
if(TARGET gpukit::array OR "${gpukit_FIND_COMPONENTS}" STREQUAL "stable_layout")
  return()
endif()

include(CMakeFindDependencyMacro)
list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
set(CMAKE_CXX_EXTENSIONS OFF)
find_dependency(Kokkos)
find_dependency(Threads)
find_dependency(hwy)
find_dependency(Random123)
find_dependency(fmt)
find_dependency(Hwloc)
list(POP_BACK CMAKE_MODULE_PATH)

include(${CMAKE_CURRENT_LIST_DIR}/gpukitTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/KokkosCompiler.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/RepairKokkos.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Worker.cmake)
gpukit_repair_kokkos()
target_link_libraries(gpukit::array INTERFACE Kokkos::kokkos)

set(GPUKIT_ARCH native CACHE STRING "CPU for the workers: native, portable or a -march value")

# gpukit_add_worker(TARGET SOURCE...)
# Makes a worker that offers the workloads in the sources, and the ceilings to hold them against.
function(gpukit_add_worker target)
  set(flags "")
  if(NOT CMAKE_BUILD_TYPE)
    list(APPEND flags -O3 -DNDEBUG)
  endif()
  if(NOT GPUKIT_ARCH STREQUAL "portable")
    list(APPEND flags -march=${GPUKIT_ARCH})
  endif()
  set(folder ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../../share/gpukit/worker)
  file(GLOB runtime ${folder}/*.cpp)
  # As one source, since parsing Kokkos's headers is most of the work.
  list(TRANSFORM runtime REPLACE ".+" "#include \"\\0\"\n")
  string(JOIN "" text ${runtime})
  set(joined ${CMAKE_CURRENT_BINARY_DIR}/${target}-runtime.cpp)
  file(CONFIGURE OUTPUT ${joined} @ONLY CONTENT "@text@")
  gpukit_worker_program(${target} "${gpukit_VERSION}" "${flags}" ${joined} ${ARGN})
  target_include_directories(${target} PRIVATE ${folder})
endfunction()
