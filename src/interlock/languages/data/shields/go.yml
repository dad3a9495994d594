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
