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
find_dependency(fmt)
find_dependency(Hwloc)
list(POP_BACK CMAKE_MODULE_PATH)

include(${CMAKE_CURRENT_LIST_DIR}/gpukitTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/KokkosCompiler.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/RepairKokkos.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Worker.cmake)
gpukit_repair_kokkos()
target_link_libraries(gpukit::array INTERFACE Kokkos::kokkos)

set(gpukit_runtime ${CMAKE_CURRENT_LIST_DIR}/../../../share/gpukit/worker)
file(GLOB gpukit_runtime_sources ${gpukit_runtime}/*.cpp)
gpukit_set_worker_runtime(${gpukit_VERSION} ${gpukit_runtime} ${gpukit_runtime_sources})
