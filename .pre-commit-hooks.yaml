# A change to one template, values file, patch or budget can break any workload
# of its unit, and so can a deletion, which pre-commit names no file for. So
# both hooks take no file names and run on every commit. --if-changed ends the
# run at once if no changed file can affect a manifest.
- id: schedlint
  name: schedlint
  description: Check that Kubernetes workloads can be scheduled, rolled out and drained. pre-commit builds the binary.
  entry: schedlint lint --if-changed
  language: golang
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: schedlint-system
  name: schedlint
  description: Check that Kubernetes workloads can be scheduled, rolled out and drained. Uses the schedlint on PATH.
  entry: schedlint lint --if-changed
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
