# Times your default branch each night, and fails for a new slowdown that lasts. It suits a CMake
# project that takes gpukit by FetchContent. Save it as .github/workflows/nightly.yml.
name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: nightly

env:
  PROGRAM: my_worker  # The CMake target of your worker or application.
  CMAKE_BUILD_TYPE: Release
  CMAKE_GENERATOR: Ninja

jobs:
  history:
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

      - uses: actions/checkout@v4

      - name: Fetch the earlier reports
        uses: actions/cache/restore@v4
        with:
          path: results
          key: results-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: results-

      - name: Build
        run: |
          cmake -B build
          cmake --build build --target gpukit-bench "$PROGRAM"
          echo "$PWD/build/_deps/gpukit-build/bin" >> "$GITHUB_PATH"

      # For an application, write --program kokkos for --worker, and add: -- ITS ARGUMENTS
      - name: Check and time
        run: |
          mkdir -p results
          gpukit-bench run --worker "build/$PROGRAM" --min-duration 30s \
            -o "results/$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT.json"

      - name: Keep the reports, whatever the verdict will be
        uses: actions/cache/save@v4
        with:
          path: results
          key: results-${{ github.run_id }}-${{ github.run_attempt }}

      # It exits with 4 on the first nights, while the runs are too few to show anything.
      - name: Look for changes
        run: gpukit-bench history results -o history.json

      - name: Show them
        if: ${{ !cancelled() && hashFiles('history.json') != '' }}
        run: |
          gpukit-bench report history.json --format markdown >> "$GITHUB_STEP_SUMMARY"
          gpukit-bench report history.json -o history.html

      - name: Keep the timeline
        if: ${{ !cancelled() && hashFiles('history.json') != '' }}
        uses: actions/upload-artifact@v4
        with:
          name: history
          path: history.*
