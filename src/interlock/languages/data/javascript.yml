title: JavaScript and TypeScript
# The TSX grammar reads plain JavaScript too, so the whole family has one set of node kinds.
endings: {.ts: typescript, .mts: typescript, .cts: typescript, .tsx: tsx, .js: tsx, .jsx: tsx, .mjs: tsx, .cjs: tsx}
extension: javascript
comments: [comment]
strings: [string]
may_be_empty: [program, '!']  # TypeScript's grammar makes up a `!` for a tagged template with type arguments

syntax:
  lexer: javascript
  impossible: [missing_operand]
  not_code: '<\?xml'  # Qt's translations end in `.ts` too

paths:
  collected: '[.\-_/](test|spec|cy|test-d)\.\w+$|/(__tests__|test)/|/e2e/.*\.e2e\.\w+$'
  test_start: '(?:it|test)(?:\.\w+)*\(\s*["''`]([^"''`\n]+)'

definitions:
  kinds:
    function_declaration: function
    generator_function_declaration: function
    function_expression: function
    generator_function: function
    arrow_function: function
    method_definition: function
    class_declaration: class
    class: class
    abstract_class_declaration: class
    interface_declaration: type
    type_alias_declaration: type
    enum_declaration: type
    internal_module: module
  name: '$^:variable_declarator:public_field_definition/name|^:pair/key|^:assignment_expression/left|name ~ [^.]*$'
  parameters: $parameter|parameters/*
  parameter:
    name: '$pattern|self ~ [^.].*'
    type: '$type ~ [^: ].*'
    optional: $value|self:optional_parameter
    rest: $pattern:rest_pattern
  returns: '$return_type ~ [^: ].*'
  async: $:async
  constructor: constructor
  fields:
    - {kind: public_field_definition property_signature variable_declarator enum_assignment}

branches:
  kinds: [if_statement, for_statement, for_in_statement, while_statement, do_statement, catch_clause, switch_case]
  words: '(?:if|for|while|catch|case)\b'

imports:
  resolver: javascript
  statements:
    - {kind: import_statement, from: $source, each: $:import_clause/:identifier, name: default, alias: $self}
    - {kind: import_statement, each: $:import_require_clause, module: $source, alias: $0}
    - kind: import_statement export_statement
      where: $source
      from: $source
      each: $:import_clause/:named_imports/*|:export_clause/*
      name: $name
      alias: $alias|name
    - kind: import_statement export_statement
      from: $source
      each: $:import_clause/:namespace_import|:namespace_export
      alias: '$self ~ \S+$'
    - {kind: export_statement, where: {$self: 'export\s*(type\s*)?\*\s*from\b.*'}, from: $source, name: '*'}
    - {kind: import_statement export_statement, where: $source, from: $source}
    - rule: &require {kind: call_expression, has: {field: function, regex: '^(require|import)$'}}
      where: &literal {$arguments/0:string:template_string: '(?!.*\$\{).*'}
      from: $arguments/0
      each: $^:variable_declarator/name:object_pattern/*|^:await_expression/^:variable_declarator/name:object_pattern/*
      name: $key|left|self
      alias: $value|key|left|self
    - rule: *require
      where: *literal
      from: $arguments/0
      alias: $^:variable_declarator/name|^:await_expression/^:variable_declarator/name

# Jest, Vitest, Mocha, node:test and Playwright
outline:
  - {is: enter, kind: expression_statement await_expression export_statement lexical_declaration variable_declaration}
  - {is: helper, kind: function_declaration}
  - {is: ignore, kind: variable_declarator, where: {$value: '(require|await import)\(.*'}}
  - {is: helper, kind: variable_declarator, value: $value}
  - {is: ignore, kind: assignment_expression, where: {$right: '(require|await import)\(.*'}}
  - {is: helper, kind: assignment_expression, name: '$left ~ (?:.*exports\.)?(.*)', value: $right}
  - is: before
    kind: call_expression
    where: {$function: '([\w.\s]+\.)?(beforeEach|beforeAll|before)'}
    value: &callback_or_first $arguments/:arrow_function:function_expression:generator_function|arguments/0
  - is: after
    kind: call_expression
    where: {$function: '([\w.\s]+\.)?(afterEach|afterAll|after)'}
    value: *callback_or_first
  - is: suite
    kind: call_expression
    where:
      $function: '(\w+\s*\.\s*)?(describe|context|suite|xdescribe|fdescribe|xcontext)\b.*'
      $arguments/:arrow_function:function_expression:generator_function: true
    name: &title $arguments/0!arrow_function!function_expression!generator_function
    marks: &marks [$function, $arguments/1..:object]
    parameters: $arguments/*/parameter|arguments/*/parameters/*
    body: $arguments/*/body:statement_block/*|arguments/:arrow_function/body
  - is: test
    kind: call_expression
    where:
      $function: '(Deno\.)?(it|test|specify|xit|xtest|fit|xspecify)\b.*'
      $arguments/1..:arrow_function:function_expression:generator_function:identifier:call_expression: true
    unless: {$function: '[\w.\s]*\b(step|use|extend|configure|setTimeout|slow|info)\b.*'}
    name: *title
    marks: *marks
    function: (first $arguments/1..:arrow_function:function_expression:generator_function $arguments/-1())
  - is: test  # a project's own test function
    kind: call_expression
    where:
      $function: '((it|test)[A-Z]|\w+Test\b).*'
      $arguments/0:string: true
      $arguments/:arrow_function:function_expression:generator_function: true
    name: *title
    marks: *marks
    function: $arguments/:arrow_function:function_expression:generator_function
  - {is: before, kind: call_expression, where: {$function: '([\w.\s]+\.)?(mock|doMock|skip|fixme)'}}
  - is: extension
    kind: call_expression
    unless: &declares_tests {$self: '.*?\b[xf]?(it|test|describe|specify)\b[.(].*'}
  - {is: ignore, unless: *declares_tests}
  # What is left declares tests in a loop, under a condition or in some other callback.
  - {is: suite, kind: for_in_statement, marks: $right, runs: (cases $left $right $TEST), body: $body}
  - is: suite
    kind: call_expression
    where: {$function/property: 'forEach|map'}
    marks: $function
    runs: (cases $arguments/*/parameter|arguments/*/parameters/0/pattern $function/object $TEST)
    body: $*
  - is: suite
    kind: if_statement
    unless: $alternative
    marks: $condition/0
    runs: (block (skip (not $condition)) $TEST)
    body: $consequence
  - {is: suite, name: '', body: $*}

focus: '[\w.\s]*?\b(only|fit|fdescribe)\b|\{[^{}]*\bonly: *true'

marks:
  skip|ignore|todo|fixme|fail|fails|failing|xit|xtest|xspecify|xdescribe|xcontext: (skip true)
  skipIf($C): (skip $C)
  runIf($C): (skip (not $C))
  options(skip|ignore|todo|fails=$C): (skip $C)
  each($ROWS): (spread $ROWS)
  for($ROWS): (cases $PARAMETERS $ROWS $TEST)

assertions:
  fails: fail expect.unreachable
  skips: skip fixme t.todo test.fail
  openers: expect expectTypeOf soft poll
  response_checks: expect
  namespaces: assert t
  subtests: it test
  mocks: mock doMock mockReturnValue mockResolvedValue mockImplementation mockReturnValueOnce returns
  promises: >-
    resolves rejects eventually then toHaveText toContainText toBeVisible toBeHidden toHaveURL toHaveTitle toHaveCount
    toHaveValue toHaveAttribute toBeChecked toBeEnabled toBeDisabled toHaveClass waitFor setTimeout setImmediate

self: [this, self, super]

terms:
  true false null undefined: (constant)
  number: (number)
  string: (string)
  template_string:
    - {where: $:template_substitution, term: (template $$$*)}
    - (string)
  string_fragment escape_sequence: (content)
  regex: (other:regex (text $pattern))
  jsx_text: (words)
  array array_pattern: (list $$$*)
  object object_pattern: (map $$$*)
  pair pair_pattern: (pair (first $key:computed_property_name/0 (text $key)) $value)
  shorthand_property_identifier shorthand_property_identifier_pattern: (pair (text) (name))
  object_assignment_pattern: (pair (text $left) (name $left))
  method_definition: (pair (first $name:computed_property_name/0 (text $name)) (function [$$$parameters/*] $body))
  member_expression: $object.$property
  subscript_expression: (item $object $index)
  await_expression: (await $$$*)
  binary_expression: (operation)
  unary_expression:
    - {where: {$operator: void}, term: $argument}
    - (operation)
  parenthesized_expression as_expression satisfies_expression non_null_expression template_substitution: $0
  arrow_function function_expression generator_function: (function [$$$parameter|parameters/*] (body $body))
  function_declaration: (bind $name (function [$$$parameters/*] $body))
  required_parameter optional_parameter: (pair $pattern $value)
  rest_pattern: (rest $0)
  empty_statement interface_declaration: ()
  statement_block lexical_declaration variable_declaration else_clause finally_clause: (block $$$*)
  expression_statement:
    - {where: {$0:binary_expression/operator: '&&'}, term: (if $0/left $0/right ())}
    - {where: {$0:binary_expression/operator: '\|\|'}, term: (if $0/left () $0/right)}
    - $0
  variable_declarator:
    - {where: $type, term: (bind:typed $name (first $value null))}
    - (bind $name (first $value null))
  assignment_expression: (bind $left $right)
  throw_statement: (throw $$$*)
  return_statement: (return $$$*)
  break_statement: (break $$$*)
  continue_statement: (continue $$$*)
  if_statement: (if $condition $consequence $alternative)
  switch_statement: (switch $value $$$body/*)
  switch_case switch_default: (pair $value (block $$$body!break_statement))
  for_in_statement: (each $left $right $body)
  for_statement while_statement do_statement: (loop $body)
  try_statement: (block (try $body () $$$handler) $finalizer)
  catch_clause: (catch () $parameter $body)
