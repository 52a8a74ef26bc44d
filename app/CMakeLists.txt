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
# Of an inline function, such as one of std::string's, the linker keeps the first copy that it meets.
# The optimised libraries therefore precede the unoptimised sources, or `history` slows by half.
target_link_options(gpukit-bench PRIVATE LINKER:--whole-archive
  $<TARGET_FILE:gpukit_documents> $<TARGET_FILE:gpukit_judge> LINKER:--no-whole-archive)
add_dependencies(gpukit-programs gpukit-bench)
gpukit_install_program(gpukit-bench)
add_subdirectory(kokkos_tool)
