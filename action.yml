name: rulerent gate
description: Fails when an agent's config has grown or got worse since rulerent.lock was recorded.

inputs:
  directory:
    description: The folder that holds rulerent.lock.
    default: "."
  python-version:
    description: The Python that runs rulerent. Your hooks still get the job's own.
    default: "3.12"
  gate:
    description: With "false", only install rulerent, for later steps to run.
    default: "true"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    # Values reach the scripts as variables, so that none is ever read as shell code.
    - name: Install rulerent from this action's own checkout
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        SOURCE: ${{ github.action_path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/rulerent"
        "$RUNNER_TEMP/rulerent/bin/python" -I -m pip install --quiet --disable-pip-version-check \
          --constraint "$SOURCE/constraints.txt" "$SOURCE"
        # The command alone goes on PATH: the venv's Python would take the place of the job's own.
        mkdir -p "$RUNNER_TEMP/rulerent/command"
        ln -sf ../bin/rulerent "$RUNNER_TEMP/rulerent/command/rulerent"
        echo "$RUNNER_TEMP/rulerent/command" >> "$GITHUB_PATH"

    - name: Check the config against rulerent.lock
      if: inputs.gate != 'false'
      shell: bash
      env:
        DIRECTORY: ${{ inputs.directory }}
      run: |
        cd -- "$DIRECTORY"
        "$RUNNER_TEMP/rulerent/bin/rulerent" gate --format github --summary "$GITHUB_STEP_SUMMARY"
