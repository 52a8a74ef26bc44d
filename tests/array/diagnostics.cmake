# The array tests' settings, and those that need the compiler or much memory; once for each Kokkos.
target_compile_definitions(test-array-${backend} PRIVATE GPUKIT_SWITCHABLE_KERNELS)

add_library(array-wrong-${backend} OBJECT EXCLUDE_FROM_ALL
  ${CMAKE_CURRENT_LIST_DIR}/wrong/functors.cc)
target_link_libraries(array-wrong-${backend} PRIVATE gpukit::array Kokkos::kokkos)
gpukit_compile_with_kokkos(array-wrong-${backend})
set_target_properties(array-wrong-${backend} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_test(NAME array-diagnostics-${backend}
  COMMAND ${CMAKE_COMMAND} -DBUILD_DIR=${PROJECT_BINARY_DIR} -DTARGET=array-wrong-${backend}
          -P ${CMAKE_CURRENT_LIST_DIR}/wrong/expect_diagnostics.cmake)
set_tests_properties(array-diagnostics-${backend} PROPERTIES RESOURCE_LOCK build-tree)

add_test(NAME array-big-${backend} COMMAND test-array-${backend} -ts=big)
set_tests_properties(array-big-${backend} PROPERTIES LABELS big RUN_SERIAL ON)
