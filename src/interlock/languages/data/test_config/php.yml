# Which files, options and variables decide what the test runners run. docs/test-config.md describes the keys.

test_config_files:
  - format: phpunit
    names: phpunit*.xml phpunit*.xml.dist
    variants: '(?!phpunit(?:\.dist)?\.xml(?:\.dist)?$)'
  - {format: composer, names: composer.json}
  - format: text
    runner: phpunit
    directory: tests
    names: Pest.php
    patterns:
      off_value: >-
        (?P<setting>beforeEach)\((?:\)->|fn *\(\) *=> *\$this->|function *\(\) *\{\s*\$this->)(?P<value>skip(?=\((?:['"]|\)))|markTestSkipped)

test_config:
  test_files: 'Test\.php$'
  tag: '(?:@group|group\()[^\n]*\bNAME\b'
  other_commands: >-
    composer (?:install|update|require|validate|audit|config|dump-?autoload)|phpstan|psalm|pint|phpcs|php-cs-fixer|php -[lrv]
  runners:
    # Pest, ParaTest and Laravel's `artisan test` take PHPUnit's options and read its settings.
    phpunit:
      command: >-
        (?:php(?:[\d.]+|\$\S+)? (?:\S+ )*?(?:\S*/)?|composer exec
        |sail )?(?:(?:simple-)?phpunit(?:\.phar)?|pest|paratest|artisan test)|sail test
      operands: only_path
      flags: --parallel --ci --coverage --testdox --colors --no-coverage --stop-on-failure --compact --verbose -v
      options:
        only_suites: --testsuite
        except_suites: --exclude-testsuite
        only_names: --filter
        except_names: --exclude-filter
        only_tags: --group include.group
        except_tags: --exclude-group exclude.group
        shard: --shard
        changed_switch: --dirty --todos --retry
        off_switch: --list-tests --list-suites --list-groups --list-test-files --version --update-snapshots
        floor: --min
        lenient_switch: --dont-report-useless-tests --do-not-fail-on-*
        strict_switch: phpunit.failOn* phpunit.beStrictAbout* --fail-on-*
        settings_file: -c --configuration
        value: --bootstrap --log-junit --coverage-* --cache-directory -d
