name: kpsmigrate

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled]

permissions:
  contents: read

env:
  # A repository variable that holds what pip takes: kpsmigrate's git URL at a tag, or a wheel.
  KPSMIGRATE: ${{ vars.KPSMIGRATE }}

jobs:
  migration:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # the pull request's merge commit, and its base as HEAD^
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "$KPSMIGRATE"

      - name: No old forms remain
        run: kpsmigrate check --format github

      # Other pull requests may change kernels on purpose.
      - name: The kernels did not change
        if: contains(github.event.pull_request.labels.*.name, 'migration')
        run: kpsmigrate verify --base HEAD^ --markdown "$GITHUB_STEP_SUMMARY"
