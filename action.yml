name: interlock
description: Judge a pull request or a push by the base's interlock policy.
branding:
  icon: lock
  color: gray-dark

inputs:
  base:
    description: The revision to compare with. By default the pull request's or merge queue's base, or the push's start.
    default: ""
  run:
    description: Also run the policy's checks, its script shields and tests/broken-promise.
    default: "false"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.13"
        update-environment: false # the project's checks keep the job's own Python
    - shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        BASE: ${{ inputs.base || github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        RUN: ${{ inputs.run }}
      run: |
        # -I, so that no file of the change under judgement is imported as a module.
        "$PYTHON" -I -m venv "$RUNNER_TEMP/interlock"
        "$RUNNER_TEMP/interlock/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
        # The first push of a branch starts from all zeros.
        if [[ "$BASE" =~ ^0*$ ]]; then BASE="origin/$DEFAULT_BRANCH"; fi
        flags=(--base "$BASE" --head HEAD --format github)
        if [[ "$RUN" == true ]]; then flags+=(--run); fi
        "$RUNNER_TEMP/interlock/bin/interlock" check "${flags[@]}"
