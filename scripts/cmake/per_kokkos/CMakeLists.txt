# Everything that is compiled once for each Kokkos: the worker and the array library's tests.
find_package(Kokkos QUIET)
if(NOT Kokkos_FOUND)
  message(FATAL_ERROR "Kokkos was not found. Name an installation with Kokkos_ROOT "
                      "(on Debian: libkokkos-dev, or libtrilinos-kokkos-dev).")
endif()
include(RepairKokkos)
gpukit_repair_kokkos()

# A worker is named after the most parallel backend that it offers.
foreach(device SERIAL THREADS OPENMP SYCL HIP CUDA)
  if(device IN_LIST Kokkos_DEVICES)
    string(TOLOWER ${device} backend)
  endif()
endforeach()
set(worker gpukit-worker-${backend})
message(STATUS "${worker}: Kokkos at ${Kokkos_DIR}, with ${Kokkos_DEVICES}")

add_compile_options(${GPUKIT_ARCH_FLAGS})
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(JOIN " " flags ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}} ${GPUKIT_ARCH_FLAGS})

# Sources go straight into the program: a linker would drop self-registering workloads from a
# static library.
gpukit_sources(backend_sources lib/backend)
gpukit_sources(workload_sources lib/workloads)
gpukit_sources(main_sources app/worker)
if(main_sources)
  add_executable(${worker} ${workload_sources} ${backend_sources} ${main_sources})
  gpukit_expose_headers(${worker} PRIVATE backend)
  gpukit_expose_headers(${worker} PRIVATE workloads)
  target_link_libraries(${worker} PRIVATE gpukit::harness gpukit::array Kokkos::kokkos ${CMAKE_DL_LIBS})
  set_source_files_properties(${backend_sources} ${main_sources} PROPERTIES
    COMPILE_DEFINITIONS "GPUKIT_VERSION=\"${PROJECT_VERSION}\";GPUKIT_FLAGS=\"${flags}\"")
  set_property(GLOBAL APPEND PROPERTY GPUKIT_WORKERS ${worker})
endif()

if(GPUKIT_TESTS)
  gpukit_test(array-${backend} array gpukit::array Kokkos::kokkos)
  if(TARGET test-array-${backend})
    target_compile_options(test-array-${backend} PRIVATE ${GPUKIT_UNTIMED_FLAGS})
  endif()
  include(${PROJECT_SOURCE_DIR}/tests/array/diagnostics.cmake OPTIONAL)
endif()
