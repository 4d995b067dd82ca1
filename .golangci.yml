version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, nolintlint, revive, unconvert]
  settings:
    misspell:
      ignore-rules: [cancelled, cancelling, searchd]
  exclusions:
    generated: strict
    presets: [std-error-handling]
    rules:
      # avo's instructions are meant to be imported with a dot, so that generators read as assembly.
      - path: generate/
        text: dot-imports|ST1001
formatters:
  enable: [gofmt]
