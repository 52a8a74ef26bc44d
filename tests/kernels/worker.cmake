# gpukit_side_worker(TARGET SOURCE...)
# A worker as a user's would be, for this Kokkos. It lies in a hidden folder, where `ab` does not
# take it for one of the build's.
function(gpukit_side_worker target)
  gpukit_worker_program(${target} ${PROJECT_VERSION} "${GPUKIT_ARCH_FLAGS}"
    ${runtime_sources} ${ARGN})
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/.workers)
endfunction()

# The manual's examples and the tests' own workloads.
gpukit_sources(examples docs/examples/kernels)
gpukit_sources(test_workloads tests/kernels)
gpukit_side_worker(kernels-${backend} ${test_workloads} ${examples})
# Unoptimised, Debian's hipcc keeps calls that are meant for other GPUs, and then fails on them.
target_compile_options(kernels-${backend} PRIVATE $<IF:$<STREQUAL:${backend},hip>,-O1,-O0>)
