# Makes a packaged Kokkos usable. Installed with gpukit, since its consumers need the same repair.

# Debian 12's Kokkos::kokkos names an include folder that does not exist, and not the one that does.
function(gpukit_repair_kokkos)
  get_target_property(named Kokkos::kokkos INTERFACE_INCLUDE_DIRECTORIES)
  get_target_property(is_packaged Kokkos::kokkos IMPORTED)
  if(NOT named OR NOT is_packaged)
    return()
  endif()
  set(folders ${Kokkos_INCLUDE_DIRS})
  foreach(folder IN LISTS named)
    if(EXISTS "${folder}" OR folder MATCHES "\\$<")
      list(APPEND folders "${folder}")
    endif()
  endforeach()
  set_target_properties(Kokkos::kokkos PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${folders}")
endfunction()
