# The compiler, CMake and libraries from conda-forge, for a machine without apt or root.
# Kokkos is not among them: name yours with Kokkos_ROOT. See docs/install.md.
name: gpukit
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx
  - cmake >=3.22
  - ninja
  - cli11
  - elfutils
  - fmt
  - libboost-headers
  - libhwloc >=2.5
  - libhwy
  - nlohmann_json
  - rapidjson
