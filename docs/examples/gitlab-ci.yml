# Gates a merge request on its speed. Add the job to .gitlab-ci.yml.
performance:
  image: debian:12
  timeout: 45 minutes
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  before_script:
    - apt-get update && apt-get install -y --no-install-recommends ca-certificates git
  script:
    # A merged-results pipeline tests the merge, so its baseline is the target branch's head.
    - base="${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
    - git fetch --depth 1 origin "$base"
    - mkdir /tmp/old && git archive "$base" | tar -x -C /tmp/old
    - /tmp/old/scripts/setup
    - scripts/setup
    - build/bin/gpukit-bench ab /tmp/old/build build -o comparison.json
  after_script:
    - build/bin/gpukit-bench report comparison.json --format junit -o comparison.xml
    - build/bin/gpukit-bench report comparison.json --format html -o comparison.html
  artifacts:
    when: always
    paths:
      - comparison.json
      - comparison.html
    reports:
      junit: comparison.xml
