version: "2"
run:
  allow-serial-runners: true
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, misspell, nolintlint, revive, unconvert]
  settings:
    errcheck:
      # It has checked the refusal itself, and returns it for the tests that want to look further.
      exclude-functions: [github.com/entrepot-inventory/entrepot/internal/servertest.Refused]
    misspell:
      ignore-rules: [inventario] # A Spanish header of WooCommerce's.
    depguard:
      rules:
        rules-are-pure:
          files: ["**/warehouse/*.go", "!$test"]
          deny:
            - { pkg: github.com/entrepot-inventory/entrepot, desc: the rules import nothing of ours }
            - { pkg: database/sql, desc: the rules have no SQL }
            - { pkg: net, desc: the rules have no network }
            - { pkg: os, desc: the rules have no files }
            - { pkg: math/rand, desc: the rules have no randomness }
            - { pkg: crypto/rand, desc: the rules have no randomness }
        only-the-store-uses-ent:
          files: ["!**/internal/store/**", "!**/ent/**"]
          deny:
            - { pkg: github.com/entrepot-inventory/entrepot/ent, desc: ask the store }
            - { pkg: entgo.io, desc: ask the store }
        the-gateway-is-a-client:
          list-mode: lax
          files: ["**/gateway/**", "!$test"]
          allow:
            - github.com/entrepot-inventory/entrepot/api
            - github.com/entrepot-inventory/entrepot/gateway
            - github.com/entrepot-inventory/entrepot/internal/wire
          deny:
            - { pkg: github.com/entrepot-inventory/entrepot, desc: the gateway knows the API alone }
        imports-point-inward:
          files: ["**/internal/**", "!**/internal/servertest/**", "!$test"]
          deny:
            - { pkg: github.com/entrepot-inventory/entrepot/server, desc: a mechanism does not know the server }
            - { pkg: github.com/entrepot-inventory/entrepot/gateway, desc: a mechanism does not know the gateway }
  exclusions:
    rules:
      # These methods implement ent's interface.
      - { path: ent/schema/, linters: [revive], text: "exported method" }
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/entrepot-inventory/entrepot]
