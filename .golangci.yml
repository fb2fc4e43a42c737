version: "2"

run:
  build-tags: [corpus, workloads]

linters:
  default: standard
  enable: [bodyclose, errorlint, gochecknoglobals, gochecknoinits, misspell, nolintlint, revive, unconvert]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    rules:
      # TestMain and test flags have no other way to reach the tests.
      - path: _test\.go$
        linters: [gochecknoglobals]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
