version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocritic
    - misspell
    - modernize
    - unconvert
    - unparam
  settings:
    errcheck:
      exclude-functions:
        # It also tells of a failure through the vault's notices.
        - (*hush/vault.Vault).Record
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
