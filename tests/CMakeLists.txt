# Unit tests for each library without Kokkos, and end-to-end tests of the command line.
add_compile_options(-O0)

add_library(test_runner STATIC runner.cpp)
target_link_libraries(test_runner PUBLIC doctest::doctest)
add_library(test_main OBJECT main.cpp)
target_link_libraries(test_main PUBLIC test_runner)

file(GLOB folders LIST_DIRECTORIES true CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM folders array)
foreach(folder IN LISTS folders)
  if(TARGET gpukit::${folder})
    gpukit_test(${folder} ${folder} gpukit::${folder} test_main nlohmann_json::nlohmann_json fmt::fmt)
  endif()
endforeach()
add_subdirectory(fuzz)

# The system's interpreter comes first, since it is the one that sees packaged modules.
find_program(GPUKIT_PYTHON python3 HINTS /usr/bin)
file(GLOB scripts CONFIGURE_DEPENDS cli/test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(module ${script} NAME_WE)
  string(REPLACE test_ cli- name ${module})
  add_test(NAME ${name} COMMAND ${GPUKIT_PYTHON} -B -m unittest ${module}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli)
  set_tests_properties(${name} PROPERTIES
    LABELS cli ENVIRONMENT GPUKIT_BUILD_DIR=${PROJECT_BINARY_DIR})
endforeach()

# CI runs these again under the sanitizers: between them, every workload and every report format.
set_property(TEST cli-dumps cli-report APPEND PROPERTY LABELS sanitize)
