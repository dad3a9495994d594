# Which files, options and variables decide what the test runners run. docs/test-config.md describes the keys.

test_config_files:
  - {format: arguments, runner: rspec, names: .rspec}
  - {format: rake, names: Rakefile rakefile Rakefile.rb}
  - format: text
    runner: rspec
    directory: spec
    names: spec_helper.rb rails_helper.rb
    patterns: &rspec_configure
      except_metadata: '\.(?P<setting>filter_run_excluding)\b(?P<value>(?:.*,\n)*.*)'
      only_tags: '\.(?P<setting>filter_run(?:_including)?)[ (]+:?(?!focus)(?P<value>\w+)'
      only_globs: '\.(?P<setting>pattern) *= *["''](?P<value>.*?)["'']'
      except_globs: '\.(?P<setting>exclude_pattern) *= *["''](?P<value>.*?)["'']'
      off_switch: '\.(?P<setting>dry_run) *= *(?P<value>\w+)'
      exit_status: '\.(?P<setting>failure_exit_code) *= *(?P<value>\d+)'
      off_value: 'config\.(?P<setting>before)(?:\(:\w+\))? *(?:\{|do)\s*(?P<value>skip|pending)\b'
      floor: '(?P<setting>minimum_coverage)[ (]+(?:line: *)?(?P<value>[\d.]+)'
      retries: '\.(?P<setting>default_retry_count) *= *(?P<value>\d+)'
  - {format: text, runner: rspec, directory: spec/support, names: '*.rb', words: config., patterns: *rspec_configure}
  - format: text
    runner: minitest
    directory: test
    names: test_helper.rb
    patterns:
      floor: '(?P<setting>minimum_coverage)[ (]+(?:line: *)?(?P<value>[\d.]+)'

test_config:
  test_files: '(?:_spec|_test|(?:^|/)test_(?!helper)[^/]*)\.rb$'
  tag: '(?::NAME\b|\bNAME:)'
  other_commands: 'bundle (?:install|config|check|lock|audit)|gem|rubocop|standardrb|brakeman|bundler-audit'
  runners:
    rspec:
      command: 'rspec|ruby -S rspec'
      test_files: '_spec\.rb$'
      variables: SPEC_OPTS SPEC
      operands: only_path
      flags: --color --no-color --force-color --tty --backtrace -b --warnings -w --fail-fast
      respell: {'\.rb(?::|(?=\[))': '.rb::'}
      options:
        only_path: --default-path
        only_globs: -P --pattern
        except_globs: --exclude-pattern
        only_names: -e --example -E --example-matches
        only_tags: -t --tag
        changed_switch: --only-failures -n --next-failure
        off_switch: --dry-run --version -v --help --init
        exit_status: --failure-exit-code
        other_settings: -O --options
        value: -r --require -I -o --out
    minitest:
      # `rails test:models` leaves its task to be read as an operand.
      command: >-
        minitest|ruby(?= (?:\S+ )*(?:\S*_test|(?:\S*/)?test_\w+)\.rb(?: |$))|rails(?:
        db:\S+)*(?: (?:t|test|test:all|test:db)(?: test:\w+)*|(?= test:(?!prepare)\w+))
      test_files: '(?<!_spec)\.rb$'
      variables: TESTOPTS TEST
      operands: only_path
      flags: -v --verbose -f --fail-fast -b --backtrace -d --defer-output -w --warnings -p --pride
      respell:
        '\.rb:': '.rb::'
        '^test:units$': 'test/{models,helpers,unit}'
        '^test:functionals$': 'test/{controllers,mailers,functional}'
        '^test:': 'test/'
      options:
        only_names: -n --name -i --include
        except_names: -e --exclude
        # These two stand for the file lists of a Rake task.
        only_globs: --pattern
        except_globs: --exclude-pattern
        value: -I -r
