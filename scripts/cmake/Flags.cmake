# Compiler flags: warnings and sanitizers for all code, and the CPU for the workers.
add_compile_options(-Wall -Wextra)
if(GPUKIT_WERROR)
  add_compile_options(-Werror)
  # g++ finds these while it optimises, so they come and go with the CPU that it builds for.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    foreach(warning maybe-uninitialized uninitialized array-bounds restrict stringop-overflow
            stringop-overread aggressive-loop-optimizations)
      add_compile_options(-Wno-error=${warning})
    endforeach()
  endif()
endif()
if(GPUKIT_SANITIZE)
  add_compile_options(-fsanitize=${GPUKIT_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${GPUKIT_SANITIZE})
endif()

# The driver and lib/simd always keep the compiler's baseline: one reads reports on any machine,
# and the other picks its instructions at run time.
if(NOT GPUKIT_ARCH STREQUAL "portable")
  set(GPUKIT_ARCH_FLAGS -march=${GPUKIT_ARCH})
endif()

# For code that is never timed, where the full optimiser would only slow the build.
set(GPUKIT_UNTIMED_FLAGS $<$<CONFIG:Release>:-O1>)
