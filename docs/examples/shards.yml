# Save this as .github/workflows/sweep.yml. OWNER/rulerent is the repository that you got rulerent from.
# Pin one commit of it: shards of different releases do not merge.
name: sweep

on:
  pull_request:

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # Install here whatever your hooks need to run.
      - uses: OWNER/rulerent@main
        with:
          gate: "false"
      - run: rulerent ablate --shard ${{ matrix.shard }}/4 -o "$RUNNER_TEMP/shard.json"
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/shard.json

  merge:
    needs: shard
    # A job that is skipped would count as a check that passed.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: OWNER/rulerent@main
        with:
          gate: "false"
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: ${{ runner.temp }}/shards
      - run: rulerent merge "$RUNNER_TEMP/shards" --gate
