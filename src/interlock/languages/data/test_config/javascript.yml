# Which files, options and variables decide what the test runners run. docs/test-config.md describes the keys.

test_config_files:
  - format: javascript
    names: >-
      package.json deno.json bunfig.toml jest.* vitest.* vite.config.* playwright.* .mocharc* .nycrc* .c8rc*
      ava.config.*
    variants: '(?:jest|vitest|vite|playwright)\.(?!config\.\w+$|.*(?i:setup|teardown))'

test_config:
  test_files: '(?:[._-](?:test|spec)|(?:^|/)(?:tests?|__tests__|spec|e2e)/.*|(?:^|/)test)\.[cm]?[jt]sx?$'
  other_commands: 'eslint|prettier|tsc|node -[ecp]'
  runners:
    jest:
      command: '(?:node (?:\S+ )*?\S*/)?jest(?:\.js)?|(?:react-scripts|craco) test'
      operands: only_regex
      flags: --coverage --ci --verbose --silent --run --runInBand -i --bail --exit --recursive --no-cache
      options:
        only_path: roots --roots testMatch --testMatch
        only_regex: testRegex --testRegex --testPathPattern --testPathPatterns
        except_regex: >-
          testPathIgnorePatterns modulePathIgnorePatterns --testPathIgnorePatterns --modulePathIgnorePatterns
        only_names: testNamePattern -t --testNamePattern
        shard: --shard
        changed_switch: -o --onlyChanged --lastCommit onlyChanged
        off_switch: --listTests --showConfig --version -u --updateSnapshot
        exit_status: testFailureExitCode --testFailureExitCode
        floor: coverageThreshold.*
        unmeasured: coveragePathIgnorePatterns
        lenient_switch: passWithNoTests --passWithNoTests
        other_settings: -c --config --selectProjects --projects projects rootDir
    vitest:
      command: 'vitest(?! bench| list| typecheck)(?: run| watch)?'
      operands: only_substring
      flags: --coverage --ci --verbose --silent --run --runInBand -i --bail --exit --recursive --no-cache
      options:
        only_path: test.dir --dir test.include
        except_glob: test.exclude --exclude
        only_names: test.testNamePattern -t --testNamePattern
        shard: --shard
        changed_switch: --changed test.changed
        off_switch: -u --update test.update
        floor: >-
          test.coverage.thresholds.* test.coverage.lines test.coverage.branches test.coverage.functions
          test.coverage.statements --coverage.thresholds.*
        unmeasured: test.coverage.exclude
        retries: test.retry --retry
        lenient_switch: '*passWithNoTests *dangerouslyIgnoreUnhandledErrors test.allowOnly'
        other_settings: -c --config --project -r --root root test.root test.projects test.workspace
    mocha:
      command: '(?:_|ts-)?mocha|ava|tap|jasmine'
      operands: only_path
      flags: --coverage --ci --verbose --silent --run --runInBand -i --bail --exit --recursive --no-cache
      options:
        only_path: spec --spec files
        except_glob: ignore exclude --ignore --exclude
        only_names: grep fgrep -g --grep -f --fgrep -m --match
        off_switch: dry-run --dry-run *pass-on-failing-test-suite
        retries: retries --retries
        other_settings: --config
        value: -r --require --file --opts
    playwright:
      command: 'playwright test'
      operands: only_regex
      options:
        only_path: testDir
        only_anywhere: testMatch
        except_glob: testIgnore
        only_names: grep -g --grep
        except_names: grepInvert --grep-invert
        shard: --shard
        off_switch: --list -u --update-snapshots ignoreSnapshots --ignore-snapshots
        retries: retries --retries
        lenient_switch: --pass-with-no-tests
        other_settings: -c --config
    node:
      command: '(?:node|tsx)(?= (?:\S+ )*--test(?: |$))|(?:bun|deno) test'
      operands: only_path
      flags: --test
      options:
        only_names: --test-name-pattern --filter
        except_names: --test-skip-pattern
        except_path: --ignore
        off_switch: --test-only --test-update-snapshots
        floor: --test-coverage-lines --test-coverage-branches --test-coverage-functions test.coverageThreshold*
        unmeasured: test.coveragePathIgnorePatterns --test-coverage-exclude
        value: -r --require --import --loader --preload
    nyc:
      options:
        floor: lines branches functions statements --lines --branches --functions --statements
