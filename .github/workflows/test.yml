name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 26
          cache: npm
      # code-server is installed from conda-forge.
      - uses: mamba-org/setup-micromamba@v2
      # Ubuntu denies bubblewrap its namespaces, and the sandbox's tests would be skipped.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
        env:
          CARRYOVER_TEST_REQUIRE: sandbox powershell
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: test-results
          path: test-results

  # The end-to-end tests need code-server, and run on Linux alone.
  unit:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, require: powershell }
          - { os: macos-latest, require: sandbox }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 26
          cache: npm
      - run: node scripts/run.mjs test unit
        env:
          CARRYOVER_TEST_REQUIRE: ${{ matrix.require }}
