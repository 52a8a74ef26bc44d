# The program that `scripts/benchmark peers` builds on demand to compare with Eigen, for one Kokkos.
find_package(Eigen3 3.4 QUIET NO_MODULE)
if(Eigen3_FOUND)
  set(program gpukit-eigen-${backend})
  set(best_flags -O3 -march=native -DNDEBUG)

  # Eigen's side has no Kokkos. g++ 12 warns of its own AVX-512 intrinsics, as Eigen uses them.
  add_library(${program}-calls OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/eigen_calls.cpp)
  set_property(TARGET ${program}-calls PROPERTY LINK_LIBRARIES Eigen3::Eigen gpukit::stable_layout)
  target_compile_features(${program}-calls PRIVATE cxx_std_20)
  target_compile_options(${program}-calls PRIVATE ${best_flags} -w)

  add_executable(${program} EXCLUDE_FROM_ALL
    ${CMAKE_CURRENT_LIST_DIR}/eigen.cpp $<TARGET_OBJECTS:${program}-calls>)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_compile_options(${program} PRIVATE ${best_flags})
  target_link_libraries(${program} PRIVATE gpukit::array Kokkos::kokkos gpukit::stable_layout)
  gpukit_compile_with_kokkos(${program})
endif()
