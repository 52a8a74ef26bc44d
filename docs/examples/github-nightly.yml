# Times the default branch each night, and fails for a new slowdown that lasts.
# Save it as .github/workflows/nightly.yml.
name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: nightly

jobs:
  history:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4

      - name: Fetch the earlier reports
        uses: actions/cache/restore@v4
        with:
          path: results
          key: results-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: results-

      - name: Build and measure
        run: |
          scripts/setup
          mkdir -p results
          build/bin/gpukit-bench run --suite ci -o "results/$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT.json"

      - name: Keep the reports, whatever the verdict will be
        uses: actions/cache/save@v4
        with:
          path: results
          key: results-${{ github.run_id }}-${{ github.run_attempt }}

      # It exits with 4 on the first nights, while the runs are too few to show anything.
      - name: Look for changes
        run: build/bin/gpukit-bench history results -o history.json

      - name: Render them
        if: ${{ !cancelled() && hashFiles('history.json') != '' }}
        run: |
          build/bin/gpukit-bench report history.json --format markdown >> "$GITHUB_STEP_SUMMARY"
          build/bin/gpukit-bench report history.json -o history.html

      - name: Keep the timeline
        if: ${{ !cancelled() && hashFiles('history.json') != '' }}
        uses: actions/upload-artifact@v4
        with:
          name: history
          path: history.*
