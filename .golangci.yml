version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocritic
    - gocyclo
    - lll
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    gocyclo:
      min-complexity: 20
    lll:
      line-length: 140
    misspell:
      ignore-rules:
        - cancelled
  exclusions:
    presets:
      - std-error-handling
    paths:
      - node_modules
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
