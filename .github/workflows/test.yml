name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.os }}, Python ${{ matrix.python }}, ${{ matrix.refs }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.11", refs: files }
          - { os: ubuntu-latest, python: "3.14", refs: reftable }
          - { os: macos-latest, python: "3.13", refs: files }
          - { os: windows-latest, python: "3.13", refs: files }
    defaults:
      run:
        shell: bash
    steps:
      - name: Keep line ends as they are committed
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Install make
        if: runner.os == 'Windows'
        run: choco install make --no-progress
      - run: make test PYTHON=python
        env:
          TEST_REF_FORMAT: ${{ matrix.refs }}
