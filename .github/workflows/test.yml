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
          key: corpora-${{ hashFiles('emo_helpers/lab/emotexttokids.py', 'emo_helpers/lab/glozz.py', 'emo_helpers/lab/experiencers/xenvent.py') }}
      - run: make fetch
      - run: make test
