# Everything that is compiled once for each Kokkos: the worker and the array library's tests.
find_package(Kokkos REQUIRED)
include(KokkosCompiler)
include(RepairKokkos)
gpukit_repair_kokkos()

# A worker is named after the most parallel backend that it offers. Kokkos 3.4 and 3.5 call
# Threads PTHREAD.
list(TRANSFORM Kokkos_DEVICES REPLACE "^PTHREAD$" THREADS)
foreach(device SERIAL THREADS OPENMP SYCL HIP CUDA)
  if(device IN_LIST Kokkos_DEVICES)
    string(TOLOWER ${device} backend)
  endif()
endforeach()
set(worker gpukit-worker-${backend})
message(STATUS "${worker}: Kokkos at ${Kokkos_DIR}, with ${Kokkos_DEVICES}")

gpukit_sources(runtime_sources lib/gpukit/backend lib/workloads/ceilings/kokkos)
gpukit_sources(array_sources lib/workloads/arrays)
gpukit_sources(fault_sources lib/workloads/faults)
gpukit_sources(idiom_sources lib/workloads/idioms)
# Its opening comment says why it comes last, and by itself.
set(high_ranks ${PROJECT_SOURCE_DIR}/lib/workloads/idioms/high_ranks.cpp)
list(REMOVE_ITEM idiom_sources ${high_ranks})
gpukit_worker_program(${worker} ${PROJECT_VERSION} "${GPUKIT_ARCH_FLAGS}"
  ${array_sources} ${runtime_sources} ${idiom_sources} ${fault_sources} ${high_ranks})
# nvcc spends its time on kernels and not on headers, so there more jobs are better. HIP and SYCL
# lie between.
if(backend MATCHES "serial|threads|openmp")
  set_target_properties(${worker} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${array_sources} PROPERTIES UNITY_GROUP arrays)
  set_source_files_properties(${runtime_sources} ${idiom_sources} ${fault_sources}
    PROPERTIES UNITY_GROUP idioms)
elseif(backend MATCHES "sycl|hip")
  set_target_properties(${worker} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 6)
endif()
add_dependencies(programs ${worker})
gpukit_install_program(${worker} ${GPUKIT_KOKKOS_LOADER})
list(APPEND GPUKIT_WORKERS ${worker})
set(GPUKIT_WORKERS ${GPUKIT_WORKERS} CACHE INTERNAL "The workers of this build")

if(GPUKIT_TESTS)
  gpukit_test(array-${backend} array gpukit::array Kokkos::kokkos test_runner)
  target_compile_options(test-array-${backend} PRIVATE ${GPUKIT_ARCH_FLAGS} ${GPUKIT_UNTIMED_FLAGS})
  gpukit_compile_with_kokkos(test-array-${backend})
  include(${PROJECT_SOURCE_DIR}/tests/kernels/worker.cmake)
  include(${PROJECT_SOURCE_DIR}/tests/array/diagnostics.cmake OPTIONAL)
  include(${PROJECT_SOURCE_DIR}/scripts/studies/benchmarking/agreement.cmake)
  if(backend MATCHES "cuda|hip|sycl")
    include(${PROJECT_SOURCE_DIR}/scripts/studies/benchmarking/device.cmake)
  endif()
  if(backend STREQUAL "cuda")
    include(${PROJECT_SOURCE_DIR}/tests/pretend_cuda/pretend_cuda.cmake)
  endif()
endif()
