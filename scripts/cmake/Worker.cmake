# Makes a worker program: gpukit's own workers, and users' in their own projects. Installed with gpukit.

set(GPUKIT_ARCH native CACHE STRING "CPU for the workers: native, portable or a -march value")

# gpukit_set_worker_runtime(VERSION INCLUDE_FOLDER SOURCE...)
# Names the sources that every worker holds, which include Kokkos and so are compiled with it.
function(gpukit_set_worker_runtime version folder)
  set_property(GLOBAL PROPERTY GPUKIT_RUNTIME ${version} ${folder} ${ARGN})
endfunction()

# gpukit_worker_program(TARGET VERSION ARCH_FLAGS SOURCE...)
# Sources go straight into the program: a linker would drop self-registering workloads from a
# static library.
function(gpukit_worker_program target version arch_flags)
  add_executable(${target} ${ARGN})
  target_compile_options(${target} PRIVATE ${arch_flags})
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  target_link_libraries(${target} PRIVATE gpukit::worker_main gpukit::ceilings gpukit::array
    gpukit::stable_layout ${CMAKE_DL_LIBS})
  gpukit_compile_with_kokkos(${target})

  set(compiler ${GPUKIT_KOKKOS_COMPILER} ${CMAKE_CXX_COMPILER})
  list(GET compiler 0 compiler)
  gpukit_layout_flags(layout_flags is_stable ${compiler})
  # The flags are for C++, and do not reach sources in these languages.
  if(GPUKIT_KOKKOS_LANGUAGE MATCHES "CUDA|HIP")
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

# gpukit_add_worker(TARGET SOURCE...)
# Makes a worker that offers the workloads in the sources, and the ceilings to hold them against.
function(gpukit_add_worker target)
  set(flags "")
  if(NOT CMAKE_BUILD_TYPE)
    list(APPEND flags -O3 -DNDEBUG)
  endif()
  if(NOT GPUKIT_ARCH STREQUAL "portable")
    list(APPEND flags -march=${GPUKIT_ARCH})
  endif()
  get_property(runtime GLOBAL PROPERTY GPUKIT_RUNTIME)
  list(POP_FRONT runtime version folder)
  # As one source, since parsing Kokkos's headers is most of the work.
  list(TRANSFORM runtime REPLACE ".+" "#include \"\\0\"\n")
  string(JOIN "" text ${runtime})
  set(joined ${CMAKE_CURRENT_BINARY_DIR}/${target}-runtime.cpp)
  file(CONFIGURE OUTPUT ${joined} @ONLY CONTENT "@text@")
  gpukit_worker_program(${target} ${version} "${flags}" ${joined} ${ARGN})
  target_include_directories(${target} PRIVATE ${folder})
endfunction()
