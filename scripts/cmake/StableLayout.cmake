# Flags under which an edit elsewhere in a program does not change a kernel's speed. Installed with
# gpukit, since they depend on the compiler that uses them.

# Gives the first of the spellings that the compiler takes without a word about it, or nothing.
function(gpukit_first_accepted out compiler)
  string(MD5 key "${compiler} ${CMAKE_CXX_FLAGS} ${ARGN}")
  if(NOT DEFINED CACHE{GPUKIT_ACCEPTED_${key}})
    set(folder ${CMAKE_BINARY_DIR}/CMakeFiles/gpukit-layout)
    file(WRITE ${folder}/probe.cpp "int probe(int count) { return count + 1; }\n")
    set(accepted "")
    foreach(spelling IN LISTS ARGN)
      separate_arguments(words UNIX_COMMAND "${CMAKE_CXX_COMPILER_ARG1} ${CMAKE_CXX_FLAGS} ${spelling}")
      # Not try_compile, which knows only the project's own compiler.
      execute_process(COMMAND ${compiler} ${words} -c ${folder}/probe.cpp -o ${folder}/probe.o
        RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
      if(status EQUAL 0 AND NOT output MATCHES "-falign|-mbranches")
        set(accepted "${spelling}")
        break()
      endif()
    endforeach()
    set(GPUKIT_ACCEPTED_${key} "${accepted}" CACHE INTERNAL "A flag that a compiler accepts")
  endif()
  set(${out} "${GPUKIT_ACCEPTED_${key}}" PARENT_SCOPE)
endfunction()

# gpukit_layout_flags(FLAGS IS_STABLE COMPILER)
# Functions and loops start on cache lines: on Zen 5, a move by half a line can cost a loop 15%. On
# x86 no jump may cross or end on a 32-byte boundary, since Intel's Skylake family then runs the
# loop from a slower path.
function(gpukit_layout_flags flags_out stable_out compiler)
  gpukit_first_accepted(functions ${compiler} -falign-functions=64)
  # Intel's compiler takes only the second.
  gpukit_first_accepted(loops ${compiler} -falign-loops=64 "-Xarch_host -falign-loops=64")
  set(wanted functions loops)
  set(jumps "")
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|i.86")
    # Not -Wa,FLAG, which nvcc would split at the comma.
    set(flag -mbranches-within-32B-boundaries)
    gpukit_first_accepted(jumps ${compiler} ${flag} "-Xassembler ${flag}")
    list(APPEND wanted jumps)
  endif()
  string(JOIN " " flags ${functions} ${loops} ${jumps})
  set(${flags_out} "${flags}" PARENT_SCOPE)
  set(${stable_out} true PARENT_SCOPE)
  foreach(part IN LISTS wanted)
    if("${${part}}" STREQUAL "")
      message(STATUS "gpukit: ${compiler} takes no flag that aligns ${part}")
      set(${stable_out} false PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# A target that another compiler builds names that one's flags in GPUKIT_LAYOUT_FLAGS.
if(NOT TARGET gpukit::stable_layout)
  add_library(gpukit::stable_layout INTERFACE IMPORTED GLOBAL)
  gpukit_layout_flags(gpukit_flags gpukit_is_stable ${CMAKE_CXX_COMPILER})
  set(gpukit_own "$<TARGET_PROPERTY:GPUKIT_LAYOUT_FLAGS>")
  target_compile_options(gpukit::stable_layout INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:$<IF:$<BOOL:${gpukit_own}>,${gpukit_own},SHELL:${gpukit_flags}>>")
endif()
