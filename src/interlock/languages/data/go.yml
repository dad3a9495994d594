title: Go
endings: {.go: go}
extension: go
comments: [comment]
strings: [interpreted_string_literal, raw_string_literal]
may_be_empty: [source_file, raw_string_literal_content]

custom_shields:
  names: {golang: go}
  frames: ["func f() {\nCODE\n}"]

syntax:
  comments: [line_comment, block_comment]
  strings: [double_quoted, single_quoted, '`[^`]*`']
  unclosed: ['(?:/\*|`)[\s\S]*', '["''].*']
  impossible:
    - missing_operand
    # Three names in a row.
    - >-
      (?x: \b(?: (?!(?:case|chan|const|defer|else|for|func|go|if|interface|map|range|return|struct|switch|type|var)\b)
      \w++ [ ]* ){3} )

paths:
  collected: >-
    (?x) ^(?!.*/[_.]) (?!.*/testdata/)
    (?!.*_(windows|darwin|js|wasm|plan9|freebsd|openbsd|netbsd|solaris|aix|android|ios|386|arm|s390x)_test) .*_test\.go$
  test_start: 'func ((?:Test|Fuzz|Example)\w*)'

definitions:
  kinds:
    function_declaration: function
    method_declaration: function
    func_literal: function
    type_spec: type
    type_alias: type
  owner: '$receiver/*/type ~ [^*\[]+'
  parameter: {name: $name, type: $type, rest: $self:variadic_parameter_declaration}
  returns: $result
  fields:
    - {kind: field_declaration var_spec const_spec method_elem}

branches:
  kinds: [if_statement, for_statement, expression_case, type_case, communication_case]
  words: '(?:if|for|case)\b'
  error_check: 'if (?:[^\n]*; )?\w*[eE]rr != nil \{'

imports:
  resolver: go
  statements:
    - {kind: import_spec, where: {$name: '\.'}, module: $path, name: '*'}
    - {kind: import_spec, where: $name, module: $path, alias: $name}
    # By convention, a package is named for the last directory that is not a major version.
    - {kind: import_spec, module: $path, alias: '$path ~ ([^/."`]+)[^/]*?(?:/v\d+)*["`]$'}

# `testing`, testify and Ginkgo
outline:
  - is: mark
    kind: comment
    where: {$self: '//\s*(go:|\+)build .*'}
    unless: {$<:comment: '//\s*(go:|\+)build .*'}
  - is: test
    kind: function_declaration method_declaration
    where: {$name: '(?!TestMain$)(Test|Fuzz)(?![a-z]).*'}
    owner: '$receiver/0/type ~ [^*].*'
  - is: test
    kind: function_declaration
    where: {$name: 'Example.*', $**:comment: '(?i)[/*\s]*(unordered )?output:.*'}
  - {is: helper, kind: function_declaration method_declaration}
  - {is: enter, kind: var_spec, where: {$name: _}}
  - {is: helper, kind: var_spec const_spec, value: $value/*}
  - is: suite
    kind: call_expression
    where: {$function: '(\w+\.)?[FPX]?(Describe|Context|When)', $arguments/:func_literal: true}
    name: $arguments/0
    marks: &marks [$function, $arguments/1..!func_literal]
    body: $arguments/:func_literal/body
  - is: test
    kind: call_expression
    where: {$function: '(\w+\.)?[FPX]?(It|Specify|DescribeTable)', $arguments/:func_literal: true}
    name: $arguments/0
    marks: *marks
    function: $arguments/:func_literal
  - is: before
    kind: call_expression
    where: {$function: '(\w+\.)?(Just)?Before(Each|All)'}
    value: $arguments/:func_literal
  - is: after
    kind: call_expression
    where: {$function: '(\w+\.)?(Just)?After(Each|All)'}
    value: $arguments/:func_literal
  - {is: ignore, kind: call_expression func_literal composite_literal import_declaration type_declaration}

focus: '(\w+\.)?\bF(Describe|Context|When|It|Specify|DescribeTable)\b'

marks:
  Pending|PDescribe|PContext|PWhen|PIt|PSpecify|PDescribeTable: (skip true)
  XDescribe|XContext|XWhen|XIt|XSpecify|XDescribeTable: (skip true)
  DescribeTable|FDescribeTable: (rows [])
  Entry|FEntry($DESCRIPTION, $$$ROW): (row $$$ROW)

assertions:
  fails: >-
    testing.T.Error testing.T.Errorf testing.T.Fatal testing.T.Fatalf testing.T.Fail testing.T.FailNow
    T.Error T.Errorf T.Fatal T.Fatalf T.Fail T.FailNow Fail FailNow Failf
  skips: Skip Skipf SkipNow
  openers: Expect
  namespaces: assert require Assert Require testify.Suite is
  expected_first: true
  is_typed: true
  subtests: testing.T.Run testify.Suite.Run
  shares_folder: true

terms:
  true false nil: (constant)
  int_literal float_literal: (number)
  interpreted_string_literal rune_literal: (string)
  raw_string_literal: (string:raw)
  expression_list: (one $$$*)
  qualified_type: (name $name)
  selector_expression: $operand.$field
  index_expression: (item $operand $index)
  call_expression: $function($$$arguments/*)
  binary_expression unary_expression: (operation)
  expression_statement parenthesized_expression defer_statement go_statement: $0
  type_declaration: ()
  block statement_list var_declaration const_declaration var_spec_list: (block $$$*)
  short_var_declaration assignment_statement: (update)
  return_statement: (return $$$*)
  break_statement: (break $$$*)
  continue_statement: (continue $$$*)
  if_statement: (block $initializer (if $condition $consequence $alternative))
  expression_switch_statement type_switch_statement select_statement: >-
    (block $initializer (switch $value $$$:expression_case:type_case:communication_case:default_case))
  expression_case type_case communication_case default_case: (pair $value|communication|type $:statement_list)
  for_statement:
    - where: $:range_clause
      term: (each [$$$:range_clause/left/*] enumerate($:range_clause/right) $body)
    - (loop $body)
  # A build tag skips a file's tests wherever it is not set.
  comment:
    - {where: {$self: '.*build +ignore\s*'}, term: (skip true)}
    - (skip (name $self 'build \s*(.*?)\s*$'))

rewrites:
  recover(): (raised ())

flow:
  numbers: [int_literal]
  constants: ["true", "false", nil]
  strings: [interpreted_string_literal, raw_string_literal]
  operations: [binary_expression]
  sequences: [composite_literal, literal_value, literal_element, variadic_argument]
  made_of:
    index_expression: $operand
    slice_expression: $operand
    type_assertion_expression: $operand
    type_conversion_expression: $operand
    unary_expression: $operand
    parenthesized_expression: $*
    composite_literal: $body
    keyed_element: $1
  calls:
    call_expression: {callee: $function, arguments: $arguments}
  members:
    selector_expression: {object: $operand, name: $field}
  assignments:
    short_var_declaration: {name: $left, value: $right}
    assignment_statement: {name: $left, value: $right}
    range_clause: {name: $left, value: $right}
    var_spec: {name: $name, value: $value, type: $type}
    const_spec: {name: $name, value: $value, type: $type}
  declarations:
    field_declaration: {name: $name, type: $type}
    parameter_declaration: {name: $name, type: $type}
    type_spec: {name: $name, type: $type}
    type_alias: {name: $name, type: $type}
    function_declaration: {name: $name, type: $result}
    method_declaration: {name: $name, type: $result}
    method_elem: {name: $name, type: $result}
  plain_type: 'u?int\d*|float\d+|bool|uuid\.UUID|time\.\w+'
  blocks: [block, statement_list]

shield/placeholder:
  fails: '(?:panic\(|return .*(?:New|Errorf)\().*<unwritten>'
  failing_kinds: [expression_statement, return_statement]

shield/boundary: {}

shield/float-money:
  fix: Keep whole cents in an `int64`, or use `decimal.Decimal` from shopspring/decimal.
  float_type: '^(?!struct|interface|func).*(?:\bfloat(?:32|64)|NullFloat64)\b'
  float_value: '^(?:strconv\.ParseFloat|float(?:32|64))\('

shield/sql-injection:
  fix: 'Bind it: `db.Query("… WHERE id = $1", value)`. Take a table or column name from a fixed list.'
  find:
    - calls: &query_calls [
        .Query, .QueryRow, .Exec, .Prepare, .Queryx, .QueryRowx, .MustExec, .NamedExec, .Raw, .Select, .Get,
      ]
      literal: <sql>
      needs: [<sql-words>]
    - calls: *query_calls  # after a context or a destination
      argument: 1
      unless: '^[\w.]+\(\s*["`]'
      literal: <sql>
      needs: [<sql-words>]
    - calls: [.QueryContext, .QueryRowContext, .ExecContext, .PrepareContext, .QueryxContext, .QueryRowxContext]
      argument: 1
      literal: <sql>
      needs: [<sql-words>]
    - calls: [.SelectContext, .GetContext]
      argument: 2
      literal: <sql>
      needs: [<sql-words>]
    - calls: [.Where, .Or, .Having, .Joins]
      literal: <sql-condition>

shield/shell-injection:
  fix: 'Start the program itself, with no shell: `exec.Command("git", "checkout", branch)`.'
  find:
    - calls: [exec.Command, exec.CommandContext]
      argument: script

shield/unsafe-eval:
  fix: Read it as data with `encoding/json`, or look the action up in a map of functions.
  find:
    - calls: [.RunString, .DoString, .Eval, .Run]
      when: '(?i)^(?:vm|i|l|interp\w*|r\w*)\.'
      needs: [goja, otto, yaegi, lua]

shield/unsafe-html:
  fix: Hand the plain string to `html/template`, or wrap it in `html.EscapeString`.
  find:
    - calls: [template.HTML, template.JS, template.HTMLAttr]
    - calls: [w.Write, w.WriteString]
      literal: <markup>
      needs: [ResponseWriter]
    - calls: [io.WriteString]
      argument: 1
      when: '\(w,'
      literal: <markup>
      needs: [ResponseWriter]
    - cues: [Fprintf, Fprint, Fprintln]
      needs: [ResponseWriter]
      name: the response
      literal: <markup>
      rule: {kind: call_expression, regex: '^fmt\.Fprint(f|ln)?\(w,', pattern: $VALUE}

shield/tls-off:
  fix: Keep the check, and trust the private authority with `RootCAs`.
  find:
    - cues: [InsecureSkipVerify]
      rule:
        kind: keyed_element, assignment_statement
        regex: '^[^:={]*InsecureSkipVerify\s*[:=]\s*true$'
        # This is the documented way to put a check of one's own in place of the usual one.
        not:
          inside: {regex: 'Verify(Connection|PeerCertificate)\s*[:=]'}

shield/swallowed-error:
  fix: 'Return it: `return fmt.Errorf("saving the order: %w", err)`.'
  terms:
    empty: (nil|0|""|false|&?[\w.\[\]*]+\{\})
    failed: ^\w*[eE]rr != nil$
    writes: ([sS]ave|Commit|Insert|Update|Delete)([A-Z][a-z]+)*|Exec|ExecContext|WriteFile|Unmarshal
  find:
    # A function that can return an error returns none.
    - cues: [nil]
      needs: [err]
      name: "`if err != nil`"
      rule:
        kind: if_statement
        all:
          - has: {field: condition, regex: <failed>}
          - has: {field: consequence, has: {kind: statement_list, only: "return (<empty>, )*nil"}}
        inside:
          has: {field: result, regex: 'error\)?$'}
          stopBy: {kind: "function_declaration, method_declaration, func_literal"}
    # A function that cannot return an error returns an empty answer.
    - cues: [nil]
      needs: [err]
      name: "`if err != nil`"
      rule:
        kind: if_statement
        all:
          - has: {field: condition, regex: <failed>}
          - has: {field: consequence, has: {kind: statement_list, only: return <empty>}}
        inside:
          has: {field: result, regex: '^(\[\]|map\[|int|float|string)'}
          stopBy: {kind: "function_declaration, method_declaration, func_literal"}
    - cues: [nil]
      needs: [err]
      name: "`if err != nil`"
      rule:
        kind: if_statement
        all:
          - has: {field: condition, regex: <failed>}
          - has: {field: consequence, only: _ = err}
        not:
          has: {field: alternative, regex: .}
    - cues: [_]
      rule: {kind: assignment_statement, regex: '^(_, )?_ = (err$|recover\(\)|([\w.]+\.)?(<writes>)\()'}
    - cues: [recover]
      rule: {kind: expression_statement, regex: '^recover\(\)$'}

shield/suppression:
  fix: "Mend what it reports, or name the one linter: `//nolint:errcheck // the reason`."
  directive_cues: [nolint, nosec, nosonar]
  directives:
    - 'nolint(?::all\b|\b(?!:))'
    - '#?nosec\b(?![\s:]*[A-Z]\d)'
    - 'NOSONAR\b'

shield/debug-leftover:
  fix: Remove it. If the output should stay, use `log/slog`.
  find:
    - calls: [runtime.Breakpoint, println, spew.Dump, spew.Printf, litter.Dump, pp.Println, godump.Dump]
    - cues: [DEBUG, DBG, HERE, XXX]
      rule:
        kind: call_expression
        regex: '^fmt\.Print(ln|f)?\(<debug-text>'
        not:
          inside: {kind: if_statement, has: {field: condition, regex: <debug-flag>}, stopBy: end}

tests/special-cased:
  runner_signs:
    - '\bflag\.Lookup\("test\.\w+"\)'
    - '\bstrings\.\w+\(.{0,40}(?:os\.Args\[0\]|\.Name\(\)|[fF]ile\w*|Stack\(\))\)?,\s*"(?:\.test|\.Test|testing\.)'
    - '\bstrings\.HasPrefix\(\w+,\s*"-test\.'
  mode_signs:
    - '\btesting\.Testing\(\)'
    - '\bGetenv\("\w*ENV"\)\s*[=!]=\s*"test"'
  exits: '\b(?:os|syscall)\.Exit\(0\)'
  functions: [function_declaration, method_declaration, func_literal]
  runs_on_load: [init]
  loaded_by: directory
  equality: Equal
  choices:
    if_statement: {condition: $condition, result: $consequence}
    expression_case: {case: $0, result: $1}
    keyed_element: {key: $0, result: $1}

# Which files, options and variables decide what the test runners run. docs/test-config.md describes the keys.

test_config_files:
  - {format: go, names: '*_test.go', words: TestMain flag.Bool, holds_tests: true}

test_config:
  test_files: '_test\.go$'
  other_commands: 'golangci-lint|gofmt|go (?!run|tool)\w+'
  runners:
    go:
      command: '(?:go|richgo) test|gotestsum(?: (?:\S+ )*?--(?= ))?'
      variables: GOFLAGS
      operands: only_go_package
      trusts_operands: true
      flags: -v -cover -failfast -json -benchmem -x
      respell: {'^--?(?:test\.)?': '-'}
      options:
        only_names: -run
        except_names: -skip
        short_switch: -short
        off_switch: -update
        idle_switch: -c -n
        strict_switch: -race
        off_value: -list -exec
        count: -count
        value: -coverpkg -coverprofile -o -tags -C
    TestMain:
      descends: false
