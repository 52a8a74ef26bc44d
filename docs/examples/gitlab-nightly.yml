# Times your branch in a scheduled pipeline, and fails for a new slowdown that lasts. It suits a
# CMake project that takes gpukit by FetchContent. Add the job to .gitlab-ci.yml.
history:
  image: debian:13
  timeout: 45 minutes
  resource_group: history
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  variables:
    PROGRAM: my_worker  # The CMake target of your worker or application.
    CMAKE_BUILD_TYPE: Release
    CMAKE_GENERATOR: Ninja
  cache:
    key: results
    paths:
      - results
    when: always
  before_script:
    # Debian's Kokkos is 3.4 with Serial only. Put the Kokkos that you use in its place.
    - apt-get update
    - apt-get install -y --no-install-recommends ca-certificates git g++ cmake ninja-build
      libtrilinos-kokkos-dev libcli11-dev rapidjson-dev nlohmann-json3-dev libfmt-dev
      libhwy-dev libhwloc-dev libelf-dev libboost-math-dev
  script:
    - cmake -B build
    - cmake --build build --target gpukit-bench "$PROGRAM"
    - export PATH="$PWD/build/_deps/gpukit-build/bin:$PATH"

    # For an application, write --program kokkos for --worker, and add: -- ITS ARGUMENTS
    - mkdir -p results
    - gpukit-bench run --worker "build/$PROGRAM" --min-duration 30s -o "results/$CI_JOB_ID.json"

    # It exits with 4 on the first nights, while the runs are too few to show anything.
    - gpukit-bench history results -o history.json
  after_script:
    - export PATH="$PWD/build/_deps/gpukit-build/bin:$PATH"
    - gpukit-bench report history.json -o history.xml
    - gpukit-bench report history.json -o history.html
  artifacts:
    when: always
    paths:
      - history.json
      - history.html
    reports:
      junit: history.xml
