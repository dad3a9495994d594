# Which files, options and variables decide what the test runners run. docs/test-config.md describes the keys.

test_config_files:
  - {format: cargo, names: Cargo.toml nextest.toml tarpaulin.toml .tarpaulin.toml}

test_config:
  test_files: '\.rs$'
  inline_test_words: ['test]', '::test(']
  other_commands: 'rustup|cargo(?: \+\S+)? (?:build|check|clippy|fmt|doc|install|update|bench)'
  runners:
    cargo:
      command: '(?:cargo|cross)(?: \+\S+)?(?: hack| miri| llvm-cov)? (?:test|t|nextest(?: run)?|tarpaulin|llvm-cov)'
      operands: only_names
      flags: >-
        --workspace --all --all-features --verbose -v -q --quiet --locked --release --no-fail-fast --nocapture --exact
        --no-default-features
      options:
        only_package: -p --package
        except_package: --exclude
        target_switch: --lib --bins --doc --tests --all-targets --examples --benches
        target: --test --bin --example --bench
        except_names: --skip
        filter_set: -E --filterset --filter-expr profile.*.default-filter
        off_switch: --no-run --list --ignored --ignore-run-fail
        floor: --fail-under --fail-under-lines *fail-under
        retries: --retries profile.*.retries
        other_settings: --manifest-path
