# Builds TARGET in BUILD_DIR, and expects the one readable error for each misuse, and no other.
execute_process(COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C
                        ${CMAKE_COMMAND} --build ${BUILD_DIR} --target ${TARGET}
                OUTPUT_VARIABLE log ERROR_VARIABLE log)
file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/functors.cc misuses REGEX "^  gpukit::")
string(REPLACE ";" "," log "${log}")
string(REGEX MATCHALL " error: " errors "${log}")
string(REGEX MATCHALL " error: [^\n]*gpukit: the functor must be const-callable" readable "${log}")
list(LENGTH misuses misuses)
list(LENGTH errors errors)
list(LENGTH readable readable)
if(NOT errors EQUAL misuses OR NOT readable EQUAL misuses)
  message(FATAL_ERROR "${misuses} misuses gave ${errors} errors, ${readable} readable:\n${log}")
endif()
