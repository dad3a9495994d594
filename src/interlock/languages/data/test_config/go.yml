# Which files, options and variables decide what the test runners run. docs/test-config.md describes the keys.

test_config_files:
  - {format: go, names: '*_test.go', words: TestMain flag.Bool}

test_config:
  test_files: '_test\.go$'
  other_commands: 'golangci-lint|gofmt|go (?!run|tool)\w+'
  runners:
    go:
      command: '(?:go|richgo) test|gotestsum(?: (?:\S+ )*?--(?= ))?'
      variables: GOFLAGS
      operands: only_go_package
      flags: -v -cover -failfast -json -benchmem -x
      respell: {'^--?(?:test\.)?': '-'}
      options:
        only_names: -run
        except_names: -skip
        short_switch: -short
        off_switch: -c -n -update
        strict_switch: -race
        off_value: -list -exec
        count: -count
        value: -coverpkg -coverprofile -o -tags -C
    TestMain:
      descends: false
