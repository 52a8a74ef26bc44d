# Makes a worker program: gpukit's own workers, and users' through the installed package.

# gpukit_worker_program(TARGET VERSION ARCH_FLAGS SOURCE...)
# Sources go straight into the program: a linker would drop self-registering workloads from a
# static library.
function(gpukit_worker_program target version arch_flags)
  add_executable(${target} ${ARGN})
  target_compile_options(${target} PRIVATE ${arch_flags})
  target_link_libraries(${target} PRIVATE
    gpukit::worker_main gpukit::ceilings gpukit::array gpukit::stable_layout Kokkos::kokkos ${CMAKE_DL_LIBS})
  gpukit_compile_with_kokkos(${target})

  set(compiler ${GPUKIT_KOKKOS_COMPILER} ${CMAKE_CXX_COMPILER})
  list(GET compiler 0 compiler)
  gpukit_layout_flags(layout_flags is_stable ${compiler})
  # The flags are for C++, and do not reach sources in these languages.
  if(Kokkos_COMPILE_LANGUAGE MATCHES "CUDA|HIP")
    set(layout_flags "")
    set(is_stable false)
  endif()

  string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
  string(JOIN " " flags ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}} ${arch_flags}
    ${layout_flags})
  # nvcc splits a definition at its commas, and its wrapper at its quotes, so these go by header.
  set(header ${CMAKE_CURRENT_BINARY_DIR}/${target}-include/gpukit/build_info.hpp)
  file(CONFIGURE OUTPUT ${header} @ONLY CONTENT [[
#define GPUKIT_VERSION "@version@"
#define GPUKIT_FLAGS R"flags(@flags@)flags"
#define GPUKIT_STABLE_LAYOUT @is_stable@
]])
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${target}-include)
endfunction()
