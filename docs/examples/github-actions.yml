# Gates a pull request on its speed. Save it as .github/workflows/performance.yml.
name: performance

on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 45
    steps:
      - name: Check out the base
        uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: old

      - name: Check out the change, merged into the base
        uses: actions/checkout@v4
        with:
          path: new

      - name: Build both
        run: |
          old/scripts/setup
          new/scripts/setup

      - name: Measure them in alternation
        run: new/build/bin/gpukit-bench ab old/build new/build -o comparison.json

      - name: Render the verdict
        if: ${{ !cancelled() && hashFiles('comparison.json') != '' }}
        run: |
          new/build/bin/gpukit-bench report comparison.json --format markdown >> "$GITHUB_STEP_SUMMARY"
          new/build/bin/gpukit-bench report comparison.json --format html -o comparison.html

      - name: Keep it
        if: ${{ !cancelled() && hashFiles('comparison.json') != '' }}
        uses: actions/upload-artifact@v4
        with:
          name: comparison
          path: comparison.*
