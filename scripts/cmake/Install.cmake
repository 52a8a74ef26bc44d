# The installed tree and its archive. Every path inside is relative, so the tree can be moved.
include(CMakePackageConfigHelpers)

# gpukit_install_program(TARGET [LOADER])
# Installs a program with the shared libraries that it needs. LOADER is its private ld.so, if any.
function(gpukit_install_program target)
  if(NOT PROJECT_IS_TOP_LEVEL)
    return()
  endif()
  # A DT_RPATH, unlike a DT_RUNPATH, also finds what the libraries themselves need.
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/gpukit/${target}")
  if(NOT ARGN)
    install(TARGETS ${target} DESTINATION bin)
  endif()
  install(CODE "
    include(\"${CMAKE_CURRENT_FUNCTION_LIST_DIR}/BundleRuntime.cmake\")
    gpukit_bundle_runtime(\"$<TARGET_FILE:${target}>\" \"${ARGN}\")")
endfunction()

macro(gpukit_install_package)
  foreach(name core io protocol system simd array reference harness ceilings worker_main)
    install(TARGETS gpukit_${name} EXPORT gpukit DESTINATION lib)
  endforeach()
  install(TARGETS gpukit-kokkos-tool DESTINATION lib/gpukit)
  install(CODE "
    include(\"${PROJECT_SOURCE_DIR}/scripts/cmake/InstallHeaders.cmake\")
    gpukit_install_headers(\"${PROJECT_SOURCE_DIR}/lib\" \"${runtime_sources}\")")

  # Whatever includes Kokkos is installed as source, so that the package suits any Kokkos.
  install(FILES ${runtime_sources} DESTINATION share/gpukit/worker)
  install(DIRECTORY docs/examples/kernels/ DESTINATION share/gpukit/examples)

  install(EXPORT gpukit NAMESPACE gpukit:: FILE gpukitTargets.cmake DESTINATION lib/cmake/gpukit)
  write_basic_package_version_file(gpukitConfigVersion.cmake COMPATIBILITY SameMajorVersion)
  install(FILES
    ${PROJECT_BINARY_DIR}/gpukitConfigVersion.cmake
    scripts/cmake/gpukitConfig.cmake
    scripts/cmake/FindHwloc.cmake
    scripts/cmake/KokkosCompiler.cmake
    scripts/cmake/RepairKokkos.cmake
    scripts/cmake/StableLayout.cmake
    scripts/cmake/Worker.cmake
    DESTINATION lib/cmake/gpukit)

  install(DIRECTORY configs/ DESTINATION share/gpukit/configs)
  install(FILES scripts/completion/gpukit-bench.bash
    DESTINATION share/bash-completion/completions RENAME gpukit-bench)
  install(FILES scripts/completion/_gpukit-bench DESTINATION share/zsh/site-functions)
  install(FILES scripts/completion/gpukit-bench.fish DESTINATION share/fish/vendor_completions.d)
  install(PROGRAMS scripts/load_report.py DESTINATION share/gpukit)
  install(DIRECTORY docs DESTINATION share/doc/gpukit)
  install(FILES README.md DESTINATION share/doc/gpukit)

  set(CPACK_GENERATOR TGZ)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_FILE_NAME
    gpukit-bench-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR}-${GPUKIT_ARCH})
  include(CPack)
endmacro()
