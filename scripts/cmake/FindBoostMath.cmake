# Finds Boost.Math, as the target BoostMath::headers.
find_path(BoostMath_INCLUDE_DIR boost/math/distributions/students_t.hpp)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(BoostMath REQUIRED_VARS BoostMath_INCLUDE_DIR)
if(BoostMath_FOUND AND NOT TARGET BoostMath::headers)
  add_library(BoostMath::headers INTERFACE IMPORTED)
  target_include_directories(BoostMath::headers INTERFACE ${BoostMath_INCLUDE_DIR})
endif()
