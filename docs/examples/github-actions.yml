# Fails a pull request that makes your kernels wrong or slower. It suits a CMake project that takes
# gpukit by FetchContent. Save it as .github/workflows/performance.yml.
name: performance

on: pull_request

permissions:
  contents: read

env:
  PROGRAM: my_worker  # The CMake target of your worker or application.
  CMAKE_BUILD_TYPE: Release
  CMAKE_GENERATOR: Ninja

jobs:
  gate:
    runs-on: ubuntu-latest
    container: debian:13
    timeout-minutes: 45
    steps:
      # Debian's Kokkos is 3.4 with Serial only. Put the Kokkos that you use in its place.
      - name: Install the compiler, Kokkos and gpukit's libraries
        run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates git g++ cmake ninja-build \
            libtrilinos-kokkos-dev libcli11-dev rapidjson-dev nlohmann-json3-dev libfmt-dev \
            libhwy-dev libhwloc-dev libelf-dev libboost-math-dev
          git config --global --add safe.directory "$GITHUB_WORKSPACE"

      # This is the pull request merged into its target branch, with both parents.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2

      # With relative paths to its shared libraries, a build folder can be copied.
      - name: Build the change
        run: |
          cmake -B build -DCMAKE_BUILD_RPATH_USE_ORIGIN=ON
          cmake --build build --target gpukit-bench "$PROGRAM"
          cp -a build build-new

      # The base is the merge's first parent, so only this pull request differs. It gets the gpukit
      # that was just built, whichever version it asks for.
      - name: Build the base
        run: |
          git checkout --recurse-submodules HEAD^1
          rm build/CMakeCache.txt
          cmake -B build -DCMAKE_BUILD_RPATH_USE_ORIGIN=ON \
            -DFETCHCONTENT_SOURCE_DIR_GPUKIT="$PWD/build/_deps/gpukit-src"
          cmake --build build --target "$PROGRAM"
          mv build build-old
          git checkout --recurse-submodules "$GITHUB_SHA"
          echo "$PWD/build-new/_deps/gpukit-build/bin" >> "$GITHUB_PATH"

      # For an application, add: --program kokkos -- ITS ARGUMENTS
      - name: Check and time both
        run: gpukit-bench ab "build-old/$PROGRAM" "build-new/$PROGRAM" -o comparison.json

      - name: Show the verdict
        if: ${{ !cancelled() && hashFiles('comparison.json') != '' }}
        run: |
          gpukit-bench report comparison.json --format markdown >> "$GITHUB_STEP_SUMMARY"
          gpukit-bench report comparison.json -o comparison.html

      - name: Keep it
        if: ${{ !cancelled() && hashFiles('comparison.json') != '' }}
        uses: actions/upload-artifact@v4
        with:
          name: comparison
          path: comparison.*
