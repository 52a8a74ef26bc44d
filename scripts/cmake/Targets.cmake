# Declares the libraries of lib/ and their tests.

# gpukit_sources(OUT FOLDER...)
# The .cpp files directly in these folders of the project.
function(gpukit_sources out)
  set(sources "")
  foreach(folder IN LISTS ARGN)
    file(GLOB found CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
    list(APPEND sources ${found})
  endforeach()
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

# gpukit_batch(NAME SOURCE...)
# Joins these sources, in a target whose UNITY_BUILD_MODE is GROUP. A later call overrides an earlier.
function(gpukit_batch name)
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${name})
endfunction()

# gpukit_layer(FOLDER name...)
# Says which folders lib/FOLDER may include, beside those that they may. scripts/lint holds it to that.
file(WRITE ${PROJECT_BINARY_DIR}/layers.txt "")
function(gpukit_layer folder)
  string(JOIN " " line ${folder} ${ARGN})
  file(APPEND ${PROJECT_BINARY_DIR}/layers.txt "${line}\n")
endfunction()

# gpukit_library(WING/NAME [USES name...] [LINK target...] [FLAGS flag...])
# Makes gpukit::NAME from lib/WING/NAME. What LINK names stays out of its headers.
function(gpukit_library folder)
  cmake_parse_arguments(arg "" "" "USES;LINK;FLAGS" ${ARGN})
  cmake_path(GET folder FILENAME name)
  set(target gpukit_${name})
  gpukit_layer(${folder} ${arg_USES})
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
  # Users' gpukit::array brings Kokkos, and is made once that is found.
  if(PROJECT_IS_TOP_LEVEL OR NOT name STREQUAL "array")
    add_library(gpukit::${name} ALIAS ${target})
  endif()
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(${target} ${scope} cxx_std_20)
  target_include_directories(${target} ${scope}
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/lib> $<INSTALL_INTERFACE:include>)
  list(TRANSFORM arg_USES PREPEND gpukit_)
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
