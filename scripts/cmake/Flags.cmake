# Compiler flags: warnings and sanitizers for all code, and the CPU for the workers.
if(PROJECT_IS_TOP_LEVEL)
  add_compile_options(-Wall -Wextra)
endif()
if(GPUKIT_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Werror>)
  # g++ finds these while it optimises, so they come and go with the CPU that it builds for.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    foreach(warning maybe-uninitialized uninitialized array-bounds restrict stringop-overflow
            stringop-overread aggressive-loop-optimizations)
      add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-error=${warning}>)
    endforeach()
  endif()
endif()
# g++ spends a tenth of its time collecting garbage, unless it may first use a gibibyte.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set(is_own_compiler $<NOT:$<BOOL:$<TARGET_PROPERTY:GPUKIT_OTHER_COMPILER>>>)
  add_compile_options(
    $<$<AND:$<COMPILE_LANGUAGE:CXX>,${is_own_compiler}>:--param=ggc-min-heapsize=524288>)
endif()
if(GPUKIT_SANITIZE)
  add_compile_options(-fsanitize=${GPUKIT_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${GPUKIT_SANITIZE})
endif()

# The ceilings and the array library are timed, whether or not a project that holds gpukit has chosen
# a build type.
set(is_optimised $<CONFIG:Release>)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(is_optimised 1)
  add_compile_options(-O3 -DNDEBUG)
endif()

# The driver and lib/gpukit/simd always keep the compiler's baseline: one reads reports on any machine,
# and the other picks its instructions at run time.
if(NOT GPUKIT_ARCH STREQUAL "portable")
  set(GPUKIT_ARCH_FLAGS -march=${GPUKIT_ARCH})
endif()

# The libraries hold the reference, and rely on NaN. These come after the user's flags, and undo
# fast maths, which is the default of Intel's compiler.
if(CMAKE_CXX_COMPILER_ID STREQUAL "IntelLLVM")
  set(GPUKIT_STRICT_MATHS -fp-model=precise)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "NVHPC")
  set(GPUKIT_STRICT_MATHS -Kieee)
else()
  set(GPUKIT_STRICT_MATHS -fno-fast-math)
endif()

# For code that is never timed, where the full optimiser would only slow the build; and for
# such code that does not even go through large files.
set(GPUKIT_UNTIMED_FLAGS $<${is_optimised}:-O1>)
set(GPUKIT_IDLE_FLAGS $<${is_optimised}:-Og>)
