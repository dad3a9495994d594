# Which files, options and variables decide what the test runners run. docs/test-config.md describes the keys.

test_config_files:
  - {format: xml, runner: dotnet, names: '*.runsettings', variants: '[^.]'}
  - {format: xml, runner: dotnet, names: '*Tests.csproj *Test.csproj *Specs.csproj'}
  # Any other project may leave out the directory of a test project that is inside it.
  - {format: xml, runner: dotnet, names: '*.csproj', words: Test.Sdk xunit NUnit MSTest TUnit IsTestProject}
  - format: text
    runner: dotnet
    names: '*.sln *.slnx'
    variants: '.'
    patterns:
      only_project: '(?P<setting>Project)\b.*"(?P<value>[^"]+\.\w+proj)"'

test_config:
  test_files: '(?:Tests?|Specs?|Facts|Should)\.(?:cs|fs|vb)$|(?:[Tt]ests?|Specs)/.*\.cs$'
  tag: '(?:trait|category)\([^\n]*\bNAME\b'
  other_commands: 'dotnet (?:restore|build|clean|format|publish|pack|tool|nuget|workload|--\w+)|nuget'
  runners:
    dotnet:
      command: 'dotnet (?:vs)?test'
      operands: only_project
      flags: --no-build --no-restore --nologo --blame --blame-crash --blame-hang
      # MSBuild's properties, and the run settings after `--`, are read as options.
      respell: {'^[/-]p(?:roperty)?:': '--', '^(?:\w+\.)+(\w+=)': '--\1'}
      options:
        only_project: --project
        except_items: Compile.Remove
        conditions: --filter *TestCaseFilter NUnit.Where --Where
        only_names: --filter-class --filter-method --filter-namespace --filter-trait
        except_tags: --filter-not-class --filter-not-method --filter-not-namespace --filter-not-trait
        off_switch: -t --list-tests --help
        on_switch: '*IsTestProject'
        ignored_status: --ignore-exit-code
        floor: '*Threshold'
        retries: --retry-failed-tests
        settings_file: -s --settings
        value: --results-directory -o --output -l --logger --collect --solution --test-adapter-path
