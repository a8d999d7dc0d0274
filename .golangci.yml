version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, revive, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
  settings:
    # Imports point one way. docs/architecture.md says what each package owns.
    depguard:
      rules:
        abi:
          files: ["**/abi/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd]
        kit:
          files: ["**/sdk/go/**", "!**/codectest/**", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/spanseal/spanseal/abi, github.com/spanseal/spanseal/sdk/go]
        guests:
          files: ["**/plugins/**", "!**/examples/**", "!$test"]
          deny:
            - {pkg: github.com/spanseal/spanseal/host, desc: a first-party plugin has no door that others lack}
        record:
          files: ["**/host/record/**", "!$test"]
          allow:
            - github.com/spanseal/spanseal/host/internal/canonical
            - github.com/spanseal/spanseal/host/internal/effects
            - github.com/spanseal/spanseal/host/internal/hint
            - github.com/spanseal/spanseal/host/internal/parallel
          list-mode: lax
          deny:
            - {pkg: github.com/spanseal/spanseal/host, desc: the models depend on nothing in the host}
        internal:
          files: ["**/host/internal/**", "!**/testkit/**", "!$test"]
          list-mode: lax
          allow: [github.com/spanseal/spanseal/host/internal, github.com/spanseal/spanseal/host/record, github.com/spanseal/spanseal/host/sandbox]
          deny:
            - {pkg: github.com/spanseal/spanseal/host, desc: internal packages never import the API or a front end}
        api:
          files: ["**/host/*.go", "!$test"]
          list-mode: lax
          allow: [github.com/spanseal/spanseal/host/internal, github.com/spanseal/spanseal/host/record, github.com/spanseal/spanseal/host/sandbox]
          deny:
            - {pkg: github.com/spanseal/spanseal/host/, desc: the API imports no front end}
        sandbox:
          files: ["**/host/internal/vm/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/spanseal/spanseal/host/internal/vm
            - github.com/spanseal/spanseal/host/internal/canonical
            - github.com/spanseal/spanseal/host/internal/hint
            - github.com/spanseal/spanseal/host/internal/memo
          deny:
            - {pkg: github.com/spanseal/spanseal/host, desc: the sandbox knows nothing of runs or claims}
        guestless:
          files:
            - "**/host/internal/{verify,rules,answer,contract,schema,corpus,store,blob}/**"
            - "!$test"
          deny:
            - {pkg: github.com/tetratelabs/wazero, desc: these packages run no guest}
            - {pkg: github.com/spanseal/spanseal/host/sandbox, desc: these packages run no guest}
            - {pkg: github.com/spanseal/spanseal/host/internal/vm, desc: these packages run no guest}
            - {pkg: github.com/spanseal/spanseal/host/internal/plugin, desc: these packages run no guest}
            - {pkg: github.com/spanseal/spanseal/host/internal/execute, desc: these packages run no guest}
formatters:
  enable: [gofmt]
