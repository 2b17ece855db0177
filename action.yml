name: lineagec
description: Check and build a lineage project, and show a pull request what it changes in the lineage.

inputs:
  path:
    description: The folder of the project, or of a workspace.
    default: .
  env:
    description: An environment in lineagec.yaml, whose variables are used.
    default: ""
  strict:
    description: With `true`, warnings fail the check too.
    default: "false"
  fail-on:
    description: With `change` or `breaking`, such a diff fails the job.
    default: ""
  where:
    description: With `NAME=VALUE`, one to a line, only changes at or upstream of such nodes count.
    default: ""
  comment:
    description: With `false`, the diff goes to the job summary only.
    default: "true"
  token:
    description: Writes the comment.
    default: ${{ github.token }}

outputs:
  folder:
    description: The folder that holds the built files.
    value: ${{ steps.build.outputs.folder }}

# Inputs reach a shell only as environment variables, never as a part of its script.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - id: install
      name: Install lineagec
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/lineagec"
        # The extras read `inputs`, which the base of a pull request may have even if its head has none.
        "$RUNNER_TEMP/lineagec/bin/pip" install --quiet --disable-pip-version-check "${GITHUB_ACTION_PATH}[sql,sheets]"

    - id: build
      name: Check and build
      shell: bash
      env:
        PROJECT: ${{ inputs.path }}
        ENVIRONMENT: ${{ inputs.env }}
        STRICT: ${{ inputs.strict }}
      run: |
        folder=$(mktemp -d "$RUNNER_TEMP/lineage.XXXXXX")
        options=(--format github --output "$folder")
        if [ -n "$ENVIRONMENT" ]; then options+=(--env "$ENVIRONMENT"); fi
        case "$STRICT" in
          true) options+=(--strict) ;;
          false) ;;
          *) echo "::error::The input strict must be true or false."; exit 2 ;;
        esac
        "$RUNNER_TEMP/lineagec/bin/lineagec" build "${options[@]}" -- "$PROJECT"
        echo "folder=$folder" >> "$GITHUB_OUTPUT"

    # After a failed check too, or the comment would go on describing an earlier commit.
    - id: review
      name: Review the change
      if: ${{ !cancelled() && steps.install.outcome == 'success' && github.event_name == 'pull_request' }}
      shell: bash
      env:
        PROJECT: ${{ inputs.path }}
        ENVIRONMENT: ${{ inputs.env }}
        FAIL_ON: ${{ inputs.fail-on }}
        WHERE: ${{ inputs.where }}
        COMMENT: ${{ inputs.comment }}
        TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
      run: |
        "$RUNNER_TEMP/lineagec/bin/python" -I "$GITHUB_ACTION_PATH/action/review.py"

    # A step of its own, since GitHub shows only ten annotations of a kind for each step.
    - id: annotate
      name: Mark the lines that change the lineage
      if: ${{ !cancelled() && steps.install.outcome == 'success' && github.event_name == 'pull_request' }}
      shell: bash
      env:
        PROJECT: ${{ inputs.path }}
        ENVIRONMENT: ${{ inputs.env }}
      run: |
        python=("$RUNNER_TEMP/lineagec/bin/python" -I -X utf8)
        options=(--format json --against "origin/$GITHUB_BASE_REF")
        if [ -n "$ENVIRONMENT" ]; then options+=(--env "$ENVIRONMENT"); fi
        # The review has reported any failure of the diff.
        { "${python[@]}" -m lineagec diff "${options[@]}" -- "$PROJECT" 2> /dev/null || true; } |
          "${python[@]}" "$GITHUB_ACTION_PATH/action/annotate.py"
