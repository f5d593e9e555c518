version: "2"

run:
  build-tags: [e2e, bench]

linters:
  default: standard
  enable:
    - bidichk
    - copyloopvar
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - makezero
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - predeclared
    - reassign
    - revive
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    errcheck:
      # These return the diagnostic that they record or complete, only so that calls can be chained.
      exclude-functions:
        - (*github.com/pregen-dev/pregen/generator/internal/diag.List).Add
        - (*github.com/pregen-dev/pregen/generator/internal/diag.Diagnostic).Curef
        - (*github.com/pregen-dev/pregen/generator/internal/diag.Diagnostic).Suggest
    nolintlint:
      require-explanation: true
      require-specific: true
    testifylint:
      # After a failed error assertion, the rest of a table row is still worth seeing.
      disable: [require-error]
  exclusions:
    presets: [std-error-handling]
    rules:
      # As for Curef. exclude-functions does not see a call within one package.
      - {linters: [errcheck], source: '^\s*withCureOf\('}

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
