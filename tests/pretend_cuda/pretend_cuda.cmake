# The pretend card, a worker with planted faults, and the test that runs a CUDA build on them.
set(folder ${PROJECT_BINARY_DIR}/tests/pretend-cuda)

# Under the driver's name, so that once it is preloaded a worker starts where there is no driver.
add_library(pretend-cuda-card SHARED
  ${CMAKE_CURRENT_LIST_DIR}/card.cpp
  ${CMAKE_CURRENT_LIST_DIR}/properties.cpp
  ${CMAKE_CURRENT_LIST_DIR}/runtime.cpp)
target_include_directories(pretend-cuda-card SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
set_target_properties(pretend-cuda-card PROPERTIES
  LINK_LIBRARIES "" OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${folder})
file(MAKE_DIRECTORY ${folder})
file(CREATE_LINK libcuda.so.1 ${folder}/libnvidia-ml.so.1 SYMBOLIC)

gpukit_side_worker(planted-cuda ${CMAKE_CURRENT_LIST_DIR}/planted.cpp)
add_custom_target(pretend-cuda DEPENDS pretend-cuda-card planted-cuda device-checks)

add_test(NAME pretend-cuda COMMAND ${GPUKIT_PYTHON} -B -m unittest test_pretend_cuda
  WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR})
set_tests_properties(pretend-cuda PROPERTIES TIMEOUT 3600
  ENVIRONMENT "GPUKIT_BUILD_DIR=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli")
