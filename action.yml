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
    description: >-
      Run the policy's checks and script shields, which need the project installed. Installing it runs the change's code,
      so use this action once before that step with false, and again after it.
    default: "true"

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
        set -o pipefail
        # A push to another branch is judged whole. By its own last push, a second one would clear the first.
        if [[ -z "$BASE" && "$GITHUB_REF" == "refs/heads/$DEFAULT_BRANCH" && -z "$PULL_REQUEST_HEAD" && "$BEFORE" =~ [^0] ]]; then
          BASE="$BEFORE"
        fi
        flags=(--base "${BASE:-origin/${GITHUB_BASE_REF:-$DEFAULT_BRANCH}}" --head "${PULL_REQUEST_HEAD:-HEAD}" --format github)
        # On any other event, such as pull_request_target or workflow_run, a fork's code would run beside the secrets.
        case "$GITHUB_EVENT_NAME" in
          pull_request | merge_group | push) trusted=true ;;
          workflow_dispatch | schedule) if [[ "$(git rev-parse HEAD)" == "$GITHUB_SHA" ]]; then trusted=true; else trusted=false; fi ;;
          *) trusted=false ;;
        esac
        case "$RUN,$trusted" in
          true,true) flags+=(--run) ;;
          true,false) echo "::warning title=interlock::No check was run: on $GITHUB_EVENT_NAME, a fork's code could read this repository's secrets. Run them on pull_request, and set 'run: false' here." ;;
          false,*) ;;
          *) echo "::error title=interlock::The input 'run' must be true or false."; exit 2 ;;
        esac
        # -I, so that no file of the change under judgement is imported as a module.
        "$PYTHON" -I -m venv "$RUNNER_TEMP/interlock"
        "$RUNNER_TEMP/interlock/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
        status=0
        "$RUNNER_TEMP/interlock/bin/python" -I -m interlock check "${flags[@]}" | tee "$RUNNER_TEMP/interlock.log" || status=$?
        if [[ "$status" != 0 && "$RUN,$trusted" == true,true ]] && grep -qE 'could not start|No module named|Cannot find (module|package)|not found' "$RUNNER_TEMP/interlock.log"; then
          echo "::error title=interlock::A check lacks a program or a package. Install the project's dependencies in a step before this one, or set 'run: false' to judge without running."
        fi
        exit "$status"
