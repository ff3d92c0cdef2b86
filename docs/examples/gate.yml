# Save this as .github/workflows/rulerent.yml. OWNER/rulerent is the repository that you got rulerent from.
name: rulerent

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # Install here whatever your hooks need to run.
      - uses: OWNER/rulerent@main # Better: pin the commit that recorded your lock.
