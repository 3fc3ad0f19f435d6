name: CI
on: [push, pull_request]
permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: npm install
      - run: npm test

  # Runs once the repository's variable TURNSCOPE says where npm finds Turnscope: a git URL, or a tarball's.
  check:
    if: vars.TURNSCOPE != ''
    runs-on: ubuntu-latest
    env:
      TURNSCOPE: ${{ vars.TURNSCOPE }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: npm install --no-save "$TURNSCOPE"
      - run: npx --no turnscope run scenario.json5
      - run: npx --no turnscope check . --fail-on warning
