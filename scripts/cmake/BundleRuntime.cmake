# Runs at install time: copies the shared libraries that a program needs to lib/gpukit/PROGRAM.

function(gpukit_bundle_runtime program loader)
  cmake_path(GET program FILENAME name)
  set(home "${CMAKE_INSTALL_PREFIX}/lib/gpukit/${name}")

  # The GPU driver always belongs to the machine, as do HIP's and SYCL's runtimes, which load more
  # from beside themselves. So does the C library, unless the program has a loader of its own, which
  # only works with the C library that it came with.
  set(left_out "^libcuda\\." "^libnvidia" "^lib(amdhip|amd_comgr|hsa|drm|sycl|ur_)" "^ld-linux")
  if(NOT loader)
    list(APPEND left_out "^lib(c|m|mvec|dl|rt|pthread|resolv|gcc_s)\\.so")
  endif()
  execute_process(COMMAND ldd "${program}" OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[^\t\n/ ]+ => /[^\n]+ \\(0x" lines "${listing}")
  string(JOIN "|" left_out ${left_out})
  foreach(line IN LISTS lines)
    string(REGEX MATCH "^([^ ]+) => (.+) \\(0x$" line "${line}")
    set(soname "${CMAKE_MATCH_1}")
    file(REAL_PATH "${CMAKE_MATCH_2}" library)
    if(NOT soname MATCHES "${left_out}")
      file(INSTALL "${library}" DESTINATION "${home}" RENAME "${soname}")
    endif()
  endforeach()

  # A program names its loader by an absolute path, so a script has to start it.
  if(loader)
    file(INSTALL "${loader}" DESTINATION "${home}" TYPE PROGRAM RENAME ld.so)
    file(INSTALL "${program}" DESTINATION "${home}" TYPE PROGRAM)
    file(RPATH_REMOVE FILE "$ENV{DESTDIR}${home}/${name}")
    file(INSTALL "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/start-worker.sh"
      DESTINATION "${CMAKE_INSTALL_PREFIX}/bin" TYPE PROGRAM RENAME "${name}")
  endif()
  set(CMAKE_INSTALL_MANIFEST_FILES "${CMAKE_INSTALL_MANIFEST_FILES}" PARENT_SCOPE)
endfunction()
