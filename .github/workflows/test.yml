name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    env:
      # torch without its CUDA libraries
      PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - uses: actions/cache@v4
        with:
          path: ~/.cache/emo_helpers/data
          key: corpora-${{ hashFiles('emo_helpers/lab/data/*.py') }}
      - run: make fetch
      - run: make test

  # The base install alone. Tests that need the lab or a corpus skip themselves.
  annotator:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      # Windows would rewrite the line ends of the files that tests read.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - run: python -m pip install --editable . pytest hypothesis
      - run: >-
          python -m pytest
          tests/test_annotator.py tests/test_splitting.py tests/test_cleaning.py tests/test_bundled.py tests/test_files.py
          tests/test_labels.py tests/test_own_labels.py tests/test_prose.py tests/test_reports.py
