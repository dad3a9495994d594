name: interlock
description: Judge a pull request or a push by the base's interlock policy.
branding:
  icon: lock
  color: gray-dark

inputs:
  base:
    description: The revision to compare with. By default the branch that the change is to join.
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
        BASE: ${{ inputs.base || github.event.merge_group.base_sha }}
        RUN: ${{ inputs.run }}
        BEFORE: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
      run: |
        # A push to another branch is judged whole. By its own last push, a second one would clear the first.
        if [[ -z "$BASE" && "$GITHUB_REF" == "refs/heads/$DEFAULT_BRANCH" && -z "$PULL_REQUEST_HEAD" && "$BEFORE" =~ [^0] ]]; then
          BASE="$BEFORE"
        fi
        flags=(--base "${BASE:-origin/${GITHUB_BASE_REF:-$DEFAULT_BRANCH}}" --head "${PULL_REQUEST_HEAD:-HEAD}" --format github)
        if [[ "$RUN" == true ]]; then flags+=(--run); fi
        # -I, so that no file of the change under judgement is imported as a module.
        "$PYTHON" -I -m venv "$RUNNER_TEMP/interlock"
        "$RUNNER_TEMP/interlock/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
        "$RUNNER_TEMP/interlock/bin/python" -I -m interlock check "${flags[@]}"
