name: schedlint

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read
  security-events: write # for code scanning

jobs:
  schedlint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: schedlint/schedlint@main
        id: schedlint
        with:
          inventory: clusters/prod.yaml
          fetch: true
          base: auto
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && github.event_name == 'push' && steps.schedlint.outputs.sarif-file != '' }}
        with:
          sarif_file: ${{ steps.schedlint.outputs.sarif-file }}
          category: schedlint
