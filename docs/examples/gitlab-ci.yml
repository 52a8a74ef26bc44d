# Fails a merge request that makes your kernels wrong or slower. It suits a CMake project that takes
# gpukit by FetchContent. Add the job to .gitlab-ci.yml.
performance:
  image: debian:13
  timeout: 45 minutes
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    PROGRAM: my_worker  # The CMake target of your worker or application.
    CMAKE_BUILD_TYPE: Release
    CMAKE_GENERATOR: Ninja
    GIT_DEPTH: "0"
  before_script:
    # Debian's Kokkos is 3.4 with Serial only. Put the Kokkos that you use in its place.
    - apt-get update
    - apt-get install -y --no-install-recommends ca-certificates git g++ cmake ninja-build
      libtrilinos-kokkos-dev libcli11-dev rapidjson-dev nlohmann-json3-dev libfmt-dev
      libhwy-dev libhwloc-dev libelf-dev libboost-math-dev
    - git config --global --add safe.directory "$CI_PROJECT_DIR"
  script:
    # Build the change. With relative paths to its shared libraries, a build folder can be copied.
    - cmake -B build -DCMAKE_BUILD_RPATH_USE_ORIGIN=ON
    - cmake --build build --target gpukit-bench "$PROGRAM"
    - cp -a build build-new

    # The base is the merge's first parent or, in a pipeline that merges nothing, the commit where
    # the branch began. So only this merge request differs.
    - base=HEAD^1
    - if [ "$CI_MERGE_REQUEST_EVENT_TYPE" = detached ]; then base=$CI_MERGE_REQUEST_DIFF_BASE_SHA; fi

    # Build it with the gpukit that was just built, whichever version it asks for.
    - git checkout --recurse-submodules "$base"
    - rm build/CMakeCache.txt
    - cmake -B build -DCMAKE_BUILD_RPATH_USE_ORIGIN=ON
      -DFETCHCONTENT_SOURCE_DIR_GPUKIT="$PWD/build/_deps/gpukit-src"
    - cmake --build build --target "$PROGRAM"
    - mv build build-old
    - git checkout --recurse-submodules "$CI_COMMIT_SHA"

    # For an application, add: --program kokkos -- ITS ARGUMENTS
    - export PATH="$PWD/build-new/_deps/gpukit-build/bin:$PATH"
    - gpukit-bench ab "build-old/$PROGRAM" "build-new/$PROGRAM" -o comparison.json
  after_script:
    - export PATH="$PWD/build-new/_deps/gpukit-build/bin:$PATH"
    - gpukit-bench report comparison.json -o comparison.xml
    - gpukit-bench report comparison.json -o comparison.html
  artifacts:
    when: always
    paths:
      - comparison.json
      - comparison.html
    reports:
      junit: comparison.xml
