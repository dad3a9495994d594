title: Go
endings: {.go: go}
extension: go
comments: [comment]
strings: [interpreted_string_literal, raw_string_literal]
may_be_empty: [source_file, raw_string_literal_content]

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
