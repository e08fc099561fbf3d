version: "2"

run:
  tests: true
  build-tags: [differential]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        loader:
          files: ["**/loader/**", "!**/loader/internal/{render,fetch,store}/**", "!$test"]
          deny: [{pkg: os$, desc: read through disk.FS}]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    # Printing to a terminal and closing what was only read have no useful error.
    presets: [std-error-handling]

formatters:
  enable: [gofmt, golines]
  settings:
    golines:
      max-len: 120
      tab-len: 4
      reformat-tags: false
      chain-split-dots: false

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
