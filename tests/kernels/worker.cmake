# A user's worker for this Kokkos: the manual's examples and the tests' own workloads. It lies in a
# hidden folder, where `ab` does not take it for one of the build's.
gpukit_sources(examples docs/examples/kernels)
gpukit_sources(test_workloads tests/kernels)
gpukit_worker_program(kernels-${backend} ${PROJECT_VERSION} "${GPUKIT_ARCH_FLAGS}"
  ${backend_sources} ${PROJECT_SOURCE_DIR}/lib/workloads/ceiling.cpp ${test_workloads} ${examples})
set_target_properties(kernels-${backend} PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/.workers)
# Unoptimised, Debian's hipcc keeps calls that are meant for other GPUs, and then fails on them.
target_compile_options(kernels-${backend} PRIVATE $<IF:$<STREQUAL:${backend},hip>,-O1,-O0>)
gpukit_expose_headers(kernels-${backend} PRIVATE backend)
