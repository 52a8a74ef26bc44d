# Declares the libraries of lib/ and their tests.

# The .cpp files directly in a folder of the project.
function(gpukit_sources out folder)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
  set(${out} ${sources} PARENT_SCOPE)
endfunction()

# Compiles a target's sources in batches, since parsing headers is most of the work. Names in
# unnamed namespaces must therefore be unique within a target. Highway's sources include
# themselves, and cannot be joined.
function(gpukit_join_sources target)
  if(NOT target MATCHES "simd")
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 32)
  endif()
endfunction()

# Lets a target and its users, and nobody else, include "gpukit/FOLDER/...".
function(gpukit_expose_headers target scope folder)
  set(root ${PROJECT_BINARY_DIR}/include/${folder})
  file(MAKE_DIRECTORY ${root}/gpukit)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/lib/${folder} ${root}/gpukit/${folder} SYMBOLIC)
  target_include_directories(${target} ${scope}
    $<BUILD_INTERFACE:${root}> $<INSTALL_INTERFACE:include>)
endfunction()

# gpukit_library(FOLDER [USES folder...] [LINK target...] [FLAGS flag...])
# Makes gpukit::FOLDER from lib/FOLDER. What LINK names stays out of its headers.
function(gpukit_library folder)
  cmake_parse_arguments(arg "" "" "USES;LINK;FLAGS" ${ARGN})
  set(target gpukit_${folder})
  gpukit_sources(sources lib/${folder})
  if(sources)
    set(scope PUBLIC)
    add_library(${target} STATIC ${sources})
    gpukit_join_sources(${target})
    # The installed library has no use for one that is all headers.
    list(TRANSFORM arg_LINK REPLACE "^nlohmann.*" "$<BUILD_INTERFACE:\\0>")
    target_link_libraries(${target} PRIVATE ${arg_LINK})
    target_compile_options(${target} PRIVATE ${arg_FLAGS} ${GPUKIT_STRICT_MATHS})
    target_compile_definitions(${target} PRIVATE GPUKIT_VERSION="${PROJECT_VERSION}")
  else()
    set(scope INTERFACE)
    add_library(${target} INTERFACE)
  endif()
  add_library(gpukit::${folder} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${folder})
  target_compile_features(${target} ${scope} cxx_std_20)
  gpukit_expose_headers(${target} ${scope} ${folder})
  list(TRANSFORM arg_USES PREPEND gpukit::)
  target_link_libraries(${target} ${scope} ${arg_USES})
endfunction()

# gpukit_test(NAME FOLDER target...)
# Makes the program test-NAME from tests/FOLDER, and the test NAME that runs it.
function(gpukit_test name folder)
  gpukit_sources(sources tests/${folder})
  add_executable(test-${name} ${sources})
  set_target_properties(test-${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(test-${name} PRIVATE doctest::doctest ${ARGN})
  target_compile_definitions(test-${name} PRIVATE
    DOCTEST_CONFIG_SUPER_FAST_ASSERTS GPUKIT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  add_test(NAME ${name} COMMAND test-${name})
  set_tests_properties(${name} PROPERTIES LABELS unit)
endfunction()
