# A test that replays the stored inputs, and the fuzzer that scripts/fuzz builds with clang.
gpukit_test(fuzz fuzz gpukit::run gpukit::harness test_main nlohmann_json::nlohmann_json)

if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(gpukit-fuzz readers.cpp)
  target_link_libraries(gpukit-fuzz PRIVATE gpukit::run gpukit::harness nlohmann_json::nlohmann_json)
  target_compile_options(gpukit-fuzz PRIVATE -O1)
  target_link_options(gpukit-fuzz PRIVATE -fsanitize=fuzzer)
endif()
