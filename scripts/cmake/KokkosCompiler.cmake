# Compiles what includes Kokkos as that Kokkos must be compiled, and leaves all else to the
# project's own compiler. Include it after find_package(Kokkos). Installed with gpukit.

set(GPUKIT_KOKKOS_COMPILER "")
set(GPUKIT_KOKKOS_COMPILER_ID ${CMAKE_CXX_COMPILER_ID})
set(GPUKIT_KOKKOS_VERSION "${Kokkos_VERSION}")
set(GPUKIT_KOKKOS_DEVICES "${Kokkos_DEVICES}")
set(GPUKIT_KOKKOS_LANGUAGE "${Kokkos_COMPILE_LANGUAGE}")
set(GPUKIT_KOKKOS_ARCHITECTURES "${Kokkos_${Kokkos_COMPILE_LANGUAGE}_ARCHITECTURES}")

# Kokkos calls hipcc's compiler HIPCC, and CMake calls it Clang.
string(REPLACE HIPCC Clang gpukit_wanted_id "${Kokkos_CXX_COMPILER_ID}")
if(Kokkos_COMPILE_LANGUAGE MATCHES "CUDA|HIP")
  enable_language(${Kokkos_COMPILE_LANGUAGE})
elseif(Kokkos_CXX_COMPILER AND NOT "CUDA" IN_LIST Kokkos_DEVICES)
  # For CUDA, Kokkos redirects the compiler itself. Any compiler's OpenMP runtime serves g++'s code,
  # but not the other way round.
  cmake_path(GET Kokkos_CXX_COMPILER FILENAME gpukit_wanted_name)
  if((Kokkos_DEVICES MATCHES "HIP|SYCL" AND NOT Kokkos_CXX_COMPILER STREQUAL CMAKE_CXX_COMPILER)
     OR (Kokkos_DEVICES MATCHES "OPENMP" AND gpukit_wanted_id MATCHES "Clang|IntelLLVM"
         AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU"))
    cmake_path(GET Kokkos_CXX_COMPILER PARENT_PATH gpukit_wanted_folder)
    unset(gpukit_found)
    find_program(gpukit_found ${gpukit_wanted_name} HINTS ${gpukit_wanted_folder} NO_CACHE)
    if(gpukit_found)
      set(GPUKIT_KOKKOS_COMPILER ${gpukit_found})
      set(GPUKIT_KOKKOS_COMPILER_ID ${gpukit_wanted_id})
      message(STATUS "What includes Kokkos is compiled by ${gpukit_found}")
    elseif(Kokkos_DEVICES MATCHES "HIP|SYCL" AND NOT gpukit_wanted_id STREQUAL CMAKE_CXX_COMPILER_ID)
      message(FATAL_ERROR "This Kokkos needs the compiler ${gpukit_wanted_name}, which is no longer "
                          "at ${Kokkos_CXX_COMPILER}. Put it on the PATH.")
    endif()
  endif()
endif()

# Lets every directory of a project that holds gpukit call the function below.
function(gpukit_share_kokkos)
  foreach(fact COMPILER COMPILER_ID VERSION DEVICES LANGUAGE ARCHITECTURES)
    set(GPUKIT_KOKKOS_${fact} "${GPUKIT_KOKKOS_${fact}}" CACHE INTERNAL "Of the project's Kokkos")
  endforeach()
endfunction()

# gpukit_compile_with_kokkos(TARGET)
# Call it once the target has its sources.
function(gpukit_compile_with_kokkos target)
  set(compiler ${CMAKE_CXX_COMPILER})
  if(GPUKIT_KOKKOS_COMPILER OR "CUDA" IN_LIST GPUKIT_KOKKOS_DEVICES)
    set_target_properties(${target} PROPERTIES GPUKIT_OTHER_COMPILER ON)
  endif()
  if(GPUKIT_KOKKOS_COMPILER)
    set(compiler ${GPUKIT_KOKKOS_COMPILER})
    kokkos_compilation(TARGET ${target} COMPILER ${compiler})
    # Kokkos's launcher replaces the compiler only where that is the command's first word.
    set_target_properties(${target} PROPERTIES CXX_COMPILER_LAUNCHER "" CXX_LINKER_LAUNCHER "")
    gpukit_layout_flags(layout_flags is_stable ${compiler})
    set_target_properties(${target} PROPERTIES GPUKIT_LAYOUT_FLAGS "SHELL:${layout_flags}")
    if(NOT GPUKIT_KOKKOS_COMPILER_ID STREQUAL "GNU")
      target_compile_options(${target} PRIVATE -Wno-unknown-warning-option)
    endif()
  endif()

  if(GPUKIT_KOKKOS_LANGUAGE MATCHES "CUDA|HIP")
    set(language ${GPUKIT_KOKKOS_LANGUAGE})
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.(cpp|cc|cxx)$")
    set_source_files_properties(${sources} PROPERTIES LANGUAGE ${language})
    set_target_properties(${target} PROPERTIES ${language}_STANDARD 20 ${language}_EXTENSIONS OFF)
    if(GPUKIT_KOKKOS_ARCHITECTURES)
      set_property(TARGET ${target}
        PROPERTY ${language}_ARCHITECTURES ${GPUKIT_KOKKOS_ARCHITECTURES})
    endif()
  endif()

  # g++ 12 finds this, wrongly, in every copy of a View of Kokkos 4.2, system header or not.
  if(GPUKIT_KOKKOS_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 12
     AND GPUKIT_KOKKOS_VERSION VERSION_GREATER_EQUAL 3.5 AND GPUKIT_KOKKOS_VERSION VERSION_LESS 5)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wno-use-after-free>)
  endif()

  # Intel's compiler alone has fast maths by default, and keeps it only for those who ask.
  string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
  if(GPUKIT_KOKKOS_COMPILER_ID STREQUAL "IntelLLVM" AND NOT
     "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" MATCHES "fp-model|fast")
    target_compile_options(${target} BEFORE PRIVATE -fp-model=precise)
    target_link_options(${target} BEFORE PRIVATE -fp-model=precise)
  endif()

  if("SYCL" IN_LIST GPUKIT_KOKKOS_DEVICES)
    # The runtime compiles a whole image at the first use of any kernel in it.
    target_compile_options(${target} PRIVATE -fsycl-device-code-split=per_kernel)
    target_link_options(${target} PRIVATE -fsycl-device-code-split=per_kernel)
    # The compiler does not record where its runtime is.
    cmake_path(GET compiler PARENT_PATH folder)
    cmake_path(REPLACE_FILENAME folder lib)
    if(EXISTS ${folder}/libsycl.so)
      target_link_options(${target} PRIVATE LINKER:-rpath,${folder})
    endif()
  endif()
endfunction()
