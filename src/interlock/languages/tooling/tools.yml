# What the settings of each type checker, linter and coverage tool mean. `CheckingTool` in `__init__.py` describes the keys.
# Coverage floors, and the exclusions that a test runner reads, are in each language's `test_config`.

mypy:
  endings: .py
  files: {mypy.ini: mypy, .mypy.ini: mypy, setup.cfg: mypy, pyproject.toml: tool.mypy}
  package: mypy
  rivals: &type-checkers ty.toml pyrefly.toml
  overrides: {overrides: module}
  umbrella: strict
  implied: >-
    disallow_untyped_* disallow_incomplete_defs disallow_any_generics disallow_subclassing_any check_untyped_defs
    warn_return_any warn_unused_ignores warn_redundant_casts warn_unused_configs strict_equality extra_checks
    no_implicit_reexport
  strict: strict disallow_any_* warn_unreachable
  strict_by_default: strict_optional warn_no_return no_implicit_optional
  lenient: ignore_errors allow_untyped_* allow_incomplete_defs allow_any_generics allow_redefinition implicit_optional
  lenient_at_the_top: ignore_missing_imports
  ignores: disable_error_code
  selects: enable_error_code
  excludes: exclude
  includes: files packages
  paths_are_regexes: true
  ladders: {follow_imports: {order: skip silent normal, default: normal, only_at_the_top: true}}
  command: 'd?mypy'
  lenient_flags: '--(?:ignore-missing-imports|no-strict-optional|allow-[\w-]+|(?:disable-error-code|exclude)[ =]\S+|follow-imports[ =]skip)'
  strict_flags: '--(?:strict|disallow-[\w-]+|check-untyped-defs)'

pyright:
  endings: .py
  files: {pyrightconfig.json: '', pyproject.toml: tool.pyright tool.basedpyright}
  package: pyright
  rivals: *type-checkers
  overrides: {executionEnvironments: root}
  presets: extends
  strict: strictListInference strictDictionaryInference strictSetInference
  strict_by_default: analyzeUnannotatedFunctions strictParameterNoneValue
  levels: report*
  excludes: exclude ignore
  includes: include strict
  ladders: {typeCheckingMode: {order: 'off basic standard strict recommended all', default: standard}}
  command: '(?:based)?pyright'
  lenient_flags: '--skipunannotated'
  strict_flags: '--warnings'

ruff:
  endings: .py
  files: {ruff.toml: '', .ruff.toml: '', pyproject.toml: tool.ruff}
  package: ruff
  aliases: {'^lint\.': ''}
  defaults: {select: [E4, E7, E9, F]}
  presets: extend
  ignores: ignore extend-ignore per-file-ignores.* extend-per-file-ignores.*
  selects: select extend-select
  has_codes: true
  excludes: exclude extend-exclude
  includes: include
  limits: mccabe.max-complexity pylint.max-*
  command: 'ruff(?:-check)?(?! format)'
  lenient_flags: '--(?:exit-zero|(?:extend-)?(?:ignore|exclude)[ =]\S+)'

flake8:
  endings: .py
  files: {.flake8: flake8, setup.cfg: flake8, tox.ini: flake8, pyproject.toml: tool.flake8}
  package: flake8
  aliases: {_: '-'}
  defaults: {select: [E, W, F, C90], ignore: [E121, E123, E126, E226, E24, E704, W503, W504]}
  ignores: ignore extend-ignore per-file-ignores per-file-ignores.*
  selects: select extend-select
  has_codes: true
  excludes: exclude extend-exclude
  limits: max-complexity
  command: flake8
  lenient_flags: '--(?:exit-zero|(?:extend-)?(?:ignore|exclude)[ =]\S+)'

TypeScript:
  endings: .ts .tsx .mts .cts
  files: {'tsconfig*.json': '', 'jsconfig.json': ''}
  inherits: extends
  aliases: {'^compilerOptions\.': ''}
  presets: extends references
  umbrella: strict
  implied: >-
    noImplicitAny noImplicitThis strictNullChecks strictFunctionTypes strictBindCallApply strictPropertyInitialization
    strictBuiltinIteratorReturn useUnknownInCatchVariables alwaysStrict
  strict: >-
    strict checkJs noUnusedLocals noUnusedParameters noImplicitReturns noImplicitOverride noFallthroughCasesInSwitch
    noUncheckedIndexedAccess exactOptionalPropertyTypes noPropertyAccessFromIndexSignature noEmitOnError
  lenient: noCheck allowUnreachableCode suppressImplicitAnyIndexErrors suppressExcessPropertyErrors noStrictGenericChecks
  excludes: exclude
  includes: include
  command: 'tsc|vue-tsc|tsgo'
  lenient_flags: '--(?:noCheck|(?:strict\w*|noImplicit\w+) false)'
  strict_flags: '--strict(?! false)'

ESLint:
  endings: &scripts .js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte
  files: {'eslint.config.*': '', '.eslintrc*': '', .eslintignore: '', package.json: eslintConfig}
  rivals: &linters .oxlintrc* oxlint.config.* deno.json
  scope: files
  overrides: {overrides: files}
  patterns:
    extends: '\b\w+\.configs(?:\.[\w.]+|\[[^]]+\])'
    ignores: '(?<=globalIgnores\()\[[^]]*'
  presets: extends
  levels: rules.*
  excludes: ignores ignorePatterns lines
  command: 'eslint|next lint'
  lenient_flags: '--(?:quiet|ignore-pattern[ =]\S+|rule[ =]\S+ ?(?:off|0)\S*)'
  limit_flag: '--max-warnings'

Biome:
  endings: *scripts
  files: {biome.json: '', biome.jsonc: ''}
  rivals: *linters
  overrides: {overrides: includes include}
  presets: extends
  strict_by_default: linter.enabled linter.rules.recommended linter.rules.*.recommended
  ladders: {linter.rules.preset: {order: none recommended all, default: recommended}}
  levels: linter.rules.*
  excludes: files.ignore linter.ignore
  includes: files.includes files.include linter.includes linter.include
  includes_all: true
  command: 'biome (?:check|lint|ci)'
  lenient_flags: '--(?:skip[ =]\S+|linter-enabled[ =]false)'
  strict_flags: '--error-on-warnings'

Next.js:
  endings: *scripts
  files: {'next.config.*': ''}
  package: '"next"'
  lenient: typescript.ignoreBuildErrors eslint.ignoreDuringBuilds
  command: next build
  lenient_flags: '--no-lint'

golangci-lint:
  endings: .go
  files: {.golangci.yml: '', .golangci.yaml: '', .golangci.toml: '', .golangci.json: ''}
  package: golangci
  aliases: {'^issues\.exclude-rules': linters.exclusions.rules, '^linters-settings': linters.settings}
  presets: version linters.presets
  strict_by_default: run.tests run.issues-exit-code
  lenient: issues.new
  ignores: linters.disable linters.exclusions.rules issues.exclude issues.new-from-*
  selects: linters.enable
  excludes: linters.exclusions.paths issues.exclude-dirs issues.exclude-files run.skip-dirs run.skip-files
  paths_are_regexes: true
  limits: linters.settings.*-complexity linters.settings.funlen.*
  ladders: {linters.default: {order: none fast standard all}}
  command: 'golangci-lint|action golangci-golangci-lint-action|go vet'
  lenient_flags: '--(?:issues-exit-code[ =]0|disable[ =]\S+|tests=false|new)|-D \S+'

Clippy:
  endings: .rs
  files: {Cargo.toml: lints workspace.lints, clippy.toml: '', .clippy.toml: ''}
  package: clippy
  strict: workspace
  lenient: allow-*
  levels: clippy.* rust.*
  limits: '*-threshold'
  command: 'cargo (?:\+\S+ )?clippy'
  lenient_flags: '(?:-A ?|--allow[ =])\S+|--cap-lints[ =]\S+'
  strict_flags: '(?:-D ?|--deny[ =])(\S+)'

RuboCop:
  endings: .rb .rake
  files: {.rubocop.yml: '', .rubocop_todo.yml: ''}
  package: rubocop
  rivals: .standard.yml
  presets: inherit_from inherit_gem.* require plugins
  strict_by_default: '*.Enabled'
  lenient: AllCops.DisabledByDefault
  excludes: '*.Exclude'
  limits: Metrics/*.Max
  command: rubocop
  lenient_flags: '--(?:except[ =]\S+|fail-level[ =](?:[EF]|error|fatal))'

PHPStan:
  endings: .php
  files: {'phpstan*.neon': '', 'phpstan*.neon.dist': ''}
  aliases: {'^parameters\.': ''}
  rivals: psalm.xml*
  presets: includes
  strict: check*
  ignores: ignoreErrors
  excludes: excludePaths excludePaths.*
  includes: paths
  ladders: {level: {order: 0 1 2 3 4 5 6 7 8 9 10 max, default: '0'}}
  command: phpstan
  floor_flag: '--level|-l'

coverage.py:
  endings: .py
  measures_coverage: true
  files: {.coveragerc: '', setup.cfg: coverage, tox.ini: coverage, pyproject.toml: tool.coverage}
  strict: run.branch
  ignores: report.exclude_lines report.exclude_also
  customary: 'pragma|TYPE_CHECKING|__main__|__repr__|NotImplementedError|AssertionError|abstract|overload|Protocol|assert_never|\\\.\\\.|if (?:0|False)|(?i:debug)'
  includes: run.source run.include report.include

the coverage of JavaScript:
  endings: *scripts
  measures_coverage: true
  files: {'jest.config.*': '', 'vitest.config.*': test.coverage, 'vite.config.*': test.coverage, '.nycrc*': '', '.c8rc*': '', package.json: jest nyc c8}
  strict: check-coverage
  includes: collectCoverageFrom include

Codecov:
  endings: .py .js .jsx .ts .tsx .go .rs .rb .php .java .kt .cs .swift
  measures_coverage: true
  files: {codecov.yml: '', .codecov.yml: '', codecov.yaml: '', .codecov.yaml: ''}
  strict_by_default: coverage.status.project coverage.status.patch
  lenient: coverage.status.*.informational
  excludes: ignore
  floors: coverage.status.*.target
  limits: coverage.status.*.threshold
