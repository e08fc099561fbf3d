name: schedlint
description: Find the pods that will stay Pending, the rollouts that will hang and the drains that will block, before deploying.
branding:
  icon: layers
  color: blue

inputs:
  paths:
    description: Files, charts, overlays and folders to check, one a line. The default is the whole folder.
  inventory:
    description: The nodes to place pods on (--nodes), one path a line. Each is a dump, a short inventory, or infrastructure code.
  var-files:
    description: Terraform's var files for the inventory, one a line (--var-file).
  vars:
    description: Terraform's variables, one NAME=VALUE a line (--var). They come after the var files.
  workspace:
    description: The value of terraform.workspace (--workspace).
  cluster:
    description: One of several clusters in the infrastructure code (--cluster).
  config:
    description: The config file, if it is not the nearest .schedlint.yaml.
  environment:
    description: The environment of the config to check (--env).
  values:
    description: Helm values files, one a line.
  kube-version:
    description: The Kubernetes release, quoted, such as "1.34".
  fail-on:
    description: The least severity that fails the step. The default is error.
  baseline:
    description: A file written by --write-baseline. Its findings are not reported.
  base:
    description: A revision to compare with (--base), so that only what is new or worse is reported. auto takes the base of the pull request or of the merge queue, and gets the history that it needs; elsewhere it compares with nothing.
  fetch:
    description: Set to true to download remote charts, bases and repositories first (--fetch). They are cached between runs.
    default: "false"
  comment:
    description: Set to true to post the summary as one comment on the pull request, and to update that on each push. The job needs the permission pull-requests write.
    default: "false"
  token:
    description: The token that posts the comment.
    default: ${{ github.token }}
  allow-hosts:
    description: Hosts, one a line, from which a pull request may fetch a source that its base does not name, with the runner's logins and at a private address (--allow-host).
  confine:
    description: Set to false to let links, bases and values files of the repository lead outside the workspace (--confine).
    default: "true"
  args:
    description: More arguments for schedlint, one a line, such as --min-severity=note.
  working-directory:
    description: The folder that paths are relative to.
    default: .
  binary:
    description: A schedlint to run, in place of the one built from this Action's source.

outputs:
  errors:
    description: The number of errors.
    value: ${{ steps.lint.outputs.errors }}
  warnings:
    description: The number of warnings.
    value: ${{ steps.lint.outputs.warnings }}
  notes:
    description: The number of notes shown.
    value: ${{ steps.lint.outputs.notes }}
  sarif-file:
    description: The path of the SARIF report. It is empty if schedlint could not start checking.
    value: ${{ steps.lint.outputs.sarif-file }}
  exit-code:
    description: 0 for a pass, 1 for findings, 2 if the check was not fully done.
    value: ${{ steps.lint.outputs.exit-code }}

runs:
  using: composite
  steps:
    - name: Identify the source
      id: plan
      if: inputs.binary == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" plan

    - name: Restore the binary
      id: cache
      if: inputs.binary == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.plan.outputs.binary }}
        key: ${{ steps.plan.outputs.key }}

    # setup-go changes PATH for the caller's later steps, so it is a last resort.
    - name: Install Go
      if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true' && steps.plan.outputs.has-go != 'true'
      uses: actions/setup-go@v7
      with:
        go-version: ${{ steps.plan.outputs.go-version }}
        cache: false

    - name: Build schedlint
      if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        INPUT_BINARY: ${{ steps.plan.outputs.binary }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" build

    # Saved now, because a job that fails saves no cache at its end.
    - name: Save the binary
      if: inputs.binary == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.plan.outputs.binary }}
        key: ${{ steps.plan.outputs.key }}

    # Entries are named by their digest, so an older cache is still of use.
    - name: Cache the remote sources
      if: inputs.fetch == 'true'
      uses: actions/cache@v5
      with:
        path: |
          ${{ runner.temp }}/schedlint-cache/*
          !${{ runner.temp }}/schedlint-cache/rendered
        key: schedlint-sources-${{ hashFiles('**/schedlint.lock') }}
        restore-keys: schedlint-sources-

    - name: Find the cache
      id: rendered
      shell: bash
      env:
        INPUT_FETCH: ${{ inputs.fetch }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" locate

    - name: Restore what has been rendered
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.rendered.outputs.path }}
        key: ${{ steps.rendered.outputs.prefix }}${{ github.sha }}
        restore-keys: ${{ steps.rendered.outputs.prefix }}

    - name: Run schedlint
      id: lint
      shell: bash
      env:
        INPUT_BINARY: ${{ inputs.binary || steps.plan.outputs.binary }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_INVENTORY: ${{ inputs.inventory }}
        INPUT_VAR_FILES: ${{ inputs.var-files }}
        INPUT_VARS: ${{ inputs.vars }}
        INPUT_WORKSPACE: ${{ inputs.workspace }}
        INPUT_CLUSTER: ${{ inputs.cluster }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_ENVIRONMENT: ${{ inputs.environment }}
        INPUT_VALUES: ${{ inputs.values }}
        INPUT_KUBE_VERSION: ${{ inputs.kube-version }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_FETCH: ${{ inputs.fetch }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_ALLOW_HOSTS: ${{ inputs.allow-hosts }}
        INPUT_CONFINE: ${{ inputs.confine }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" lint

    # A run that finds a fault has rendered as much as one that does not.
    - name: Save what has been rendered
      if: ${{ !cancelled() && steps.lint.outputs.sarif-file != '' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.rendered.outputs.path }}
        key: ${{ steps.rendered.outputs.prefix }}${{ github.sha }}
