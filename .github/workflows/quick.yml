name: quick

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version-file: .python-version}
      - run: .ci/run

  reproduce:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0}
      - uses: actions/setup-python@v5
        with: {python-version-file: .python-version}
      - run: make PROFILE=quick
      - name: Compare the metrics with those committed on the base branch
        env:
          BASE: ${{ github.event.pull_request.base.sha || github.sha }}
        run: |
          echo "## Metrics of this run against ${BASE::7}" >> "$GITHUB_STEP_SUMMARY"
          .venv/bin/dvc metrics diff --md "$BASE" --targets reports/quick/metrics.json >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        with:
          name: report
          path: reports/quick
