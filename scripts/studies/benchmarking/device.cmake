# The target `device-checks`: all that `scripts/benchmark` runs on a device, for one Kokkos.
gpukit_side_worker(examples-${backend} ${examples})

add_executable(ten-kernels-${backend} ${PROJECT_SOURCE_DIR}/scripts/studies/calibration/ten_kernels.cpp)
target_link_libraries(ten-kernels-${backend} PRIVATE Kokkos::kokkos)
gpukit_compile_with_kokkos(ten-kernels-${backend})
set_target_properties(ten-kernels-${backend} PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_custom_target(device-checks
  DEPENDS gpukit-programs examples-${backend} ten-kernels-${backend} test-array-${backend})
