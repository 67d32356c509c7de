version: "2"
linters:
  enable: [errorlint, gocritic, misspell, nilerr, unconvert, unparam, usetesting]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
