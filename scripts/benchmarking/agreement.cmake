# The program that `scripts/benchmark agreement` builds on demand, for one Kokkos.
find_package(benchmark QUIET)
if(benchmark_FOUND)
  set(program gpukit-agreement-${backend})
  add_executable(${program} EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/agreement.cpp)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_compile_options(${program} PRIVATE ${GPUKIT_ARCH_FLAGS})
  target_link_libraries(${program} PRIVATE gpukit::array Kokkos::kokkos benchmark::benchmark)
endif()
