# Times a branch in a scheduled pipeline, and fails for a new slowdown that lasts.
# Add the job to .gitlab-ci.yml.
history:
  image: debian:12
  timeout: 45 minutes
  resource_group: history
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  cache:
    key: results
    paths:
      - results
    when: always
  script:
    - scripts/setup
    - mkdir -p results
    - build/bin/gpukit-bench run --suite ci -o "results/$CI_JOB_ID.json"
    # It exits with 4 on the first nights, while the runs are too few to show anything.
    - build/bin/gpukit-bench history results -o history.json
  after_script:
    - build/bin/gpukit-bench report history.json -o history.xml
    - build/bin/gpukit-bench report history.json -o history.html
  artifacts:
    when: always
    paths:
      - history.json
      - history.html
    reports:
      junit: history.xml
