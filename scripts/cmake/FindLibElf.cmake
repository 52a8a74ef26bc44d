# Finds elfutils' libelf, as the target LibElf::elf.
find_path(LibElf_INCLUDE_DIR gelf.h)
find_library(LibElf_LIBRARY elf)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(LibElf REQUIRED_VARS LibElf_LIBRARY LibElf_INCLUDE_DIR)
if(LibElf_FOUND AND NOT TARGET LibElf::elf)
  add_library(LibElf::elf UNKNOWN IMPORTED)
  set_target_properties(LibElf::elf PROPERTIES
    IMPORTED_LOCATION ${LibElf_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${LibElf_INCLUDE_DIR})
endif()
