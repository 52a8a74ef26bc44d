# Finds hwloc, as the target Hwloc::hwloc. The version is that of its interface.
find_path(Hwloc_INCLUDE_DIR hwloc.h)
find_library(Hwloc_LIBRARY hwloc)
if(Hwloc_INCLUDE_DIR)
  file(STRINGS ${Hwloc_INCLUDE_DIR}/hwloc.h Hwloc_VERSION REGEX "^#define HWLOC_API_VERSION ")
  string(REGEX MATCH "0x[0-9a-f]+" Hwloc_VERSION "${Hwloc_VERSION}")
  math(EXPR Hwloc_VERSION_MAJOR "${Hwloc_VERSION} >> 16")
  math(EXPR Hwloc_VERSION_MINOR "${Hwloc_VERSION} >> 8 & 255")
  set(Hwloc_VERSION ${Hwloc_VERSION_MAJOR}.${Hwloc_VERSION_MINOR})
endif()
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Hwloc REQUIRED_VARS Hwloc_LIBRARY Hwloc_INCLUDE_DIR
  VERSION_VAR Hwloc_VERSION)
if(Hwloc_FOUND AND NOT TARGET Hwloc::hwloc)
  add_library(Hwloc::hwloc UNKNOWN IMPORTED)
  set_target_properties(Hwloc::hwloc PROPERTIES
    IMPORTED_LOCATION ${Hwloc_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${Hwloc_INCLUDE_DIR})
endif()
