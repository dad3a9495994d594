# Which files, options and variables decide what the test runners run. docs/test-config.md describes the keys.

test_config_files:
  - format: python
    names: pytest.ini .pytest.ini setup.cfg tox.ini .coveragerc pyproject.toml pytest.toml .pytest.toml tox.toml
  - {format: conftest, names: conftest.py}
  - {format: nox, names: noxfile.py}

test_config:
  test_files: '(?:^|/)(?:test[^/]*|[^/]*_test)\.py$'
  other_commands: 'pip3?|uv|ruff|mypy|flake8|black|pylint|coverage|compileall|python -[ecp]'
  runners:
    pytest:
      command: 'pytest|py\.test|coverage run .*?-m pytest|hatch test'
      variables: PYTEST_ADDOPTS
      operands: only_path
      flags: -q -qq -v -vv -vvv -x -s -ra -rA -l --quiet --verbose --exitfirst --strict-markers
      respell: {'^(-[km])(?=[^=])': '\1='}
      options:
        only_path: testpaths
        only_anywhere: python_files
        only_names: python_functions python_classes
        except_path: --ignore --ignore-glob --deselect
        except_folder_name: norecursedirs
        expression: -k -m
        off_switch: >-
          --collect-only --co --setup-only --setup-plan --fixtures --version --help --snapshot-update
          --suppress-tests-failed-exit-code --force-regen --regen-all
        floor: --cov-fail-under
        retries: --reruns
        lenient_switch: --suppress-no-test-exit-code --no-cov
        strict_switch: --doctest-modules xfail_strict
        warning_filter: filterwarnings -W
        other_settings: -c --config-file -o --override-ini --pyargs
        value: --cov --cov-config --rootdir --junitxml --junit-xml --basetemp -p --confcutdir --html
    conftest: {}
    unittest:
      command: '(?:coverage run .*?-m )?unittest(?: discover)?|nose2|nosetests|(?:\S+ )*?\S*manage\.py test'
      operands: only_module
      flags: -v -q -b -f -c --verbose --buffer --failfast --noinput --keepdb
      options:
        only_path: -s --start-directory
        only_anywhere: -p --pattern
        only_names: -k --tag
        except_tags: --exclude-tag
        value: -t --top-level-directory --settings
    coverage:
      command: 'coverage (?:report|xml|html)'
      options:
        floor: --fail-under fail_under
        unmeasured: omit --omit
