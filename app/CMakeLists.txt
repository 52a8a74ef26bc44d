# The driver.
gpukit_sources(sources app)
add_executable(gpukit-bench ${sources})
add_executable(gpukit::bench ALIAS gpukit-bench)
gpukit_join_sources(gpukit-bench)
target_compile_options(gpukit-bench PRIVATE ${GPUKIT_IDLE_FLAGS})
target_compile_definitions(gpukit-bench PRIVATE GPUKIT_VERSION="${PROJECT_VERSION}")
target_link_libraries(gpukit-bench PRIVATE
  gpukit::judge
  gpukit::launch
  gpukit::plan
  gpukit::report
  gpukit::run
  CLI11::CLI11
  fmt::fmt
  Threads::Threads)
add_dependencies(gpukit-programs gpukit-bench)
gpukit_install_program(gpukit-bench)
add_subdirectory(kokkos_tool)
