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

gpukit_sources(backend_sources lib/backend)
gpukit_sources(workload_sources lib/workloads)
gpukit_sources(idiom_sources lib/idioms)
# Its opening comment says why it comes last, and by itself.
set(high_ranks ${PROJECT_SOURCE_DIR}/lib/idioms/high_ranks.cpp)
list(REMOVE_ITEM idiom_sources ${high_ranks})
gpukit_worker_program(${worker} ${PROJECT_VERSION} "${GPUKIT_ARCH_FLAGS}"
  ${workload_sources} ${backend_sources} ${idiom_sources} ${high_ranks})
# nvcc spends its time on kernels and not on headers, so there more jobs are better. HIP and SYCL
# lie between.
if(backend MATCHES "serial|threads|openmp")
  # Two files of about equal cost, and `high_ranks`.
  set_target_properties(${worker} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${workload_sources} PROPERTIES UNITY_GROUP workloads)
  set(with_idioms ${workload_sources})
  list(FILTER with_idioms INCLUDE REGEX "/(fault|ceiling|alloc|local|find|random|scan|fill|copy)[^/]*$")
  set_source_files_properties(${backend_sources} ${idiom_sources} ${with_idioms}
    PROPERTIES UNITY_GROUP idioms)
elseif(backend MATCHES "sycl|hip")
  set_target_properties(${worker} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 6)
endif()
gpukit_expose_headers(${worker} PRIVATE backend)
gpukit_expose_headers(${worker} PRIVATE workloads)
gpukit_expose_headers(${worker} PRIVATE idioms)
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
  include(${PROJECT_SOURCE_DIR}/scripts/benchmarking/agreement.cmake)
  if(backend MATCHES "cuda|hip|sycl")
    include(${PROJECT_SOURCE_DIR}/scripts/benchmarking/device.cmake)
  endif()
  if(backend STREQUAL "cuda")
    include(${PROJECT_SOURCE_DIR}/tests/pretend_cuda/pretend_cuda.cmake)
  endif()
endif()
