# A Kokkos application that knows nothing of gpukit, for the tests of `--program kokkos`.
add_executable(application-${backend} ${CMAKE_CURRENT_LIST_DIR}/application.cpp)
set_target_properties(application-${backend} PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_compile_features(application-${backend} PRIVATE cxx_std_20)
target_compile_options(application-${backend} PRIVATE -O1 -ffp-contract=off)
gpukit_compile_with_kokkos(application-${backend})
