title: Python
endings: {.py: python, .pyi: python}
extension: python
comments: [comment]
strings: [string]
may_be_empty: [module, block, string_content]

syntax:
  compiler: python
  indented: true
  comments: ['#.*']
  strings: ['(?P<quotes>''{3}|"{3})(?:[^\\]|\\[\s\S])*?(?P=quotes)', double_quoted, single_quoted]
  unclosed: ['["''].*']

paths:
  collected: '/test[^/]*$|_test\.py$'
  test_start: '(?:async )?def (test\w*)'

definitions:
  kinds: {function_definition: function, class_definition: class}
  parameter:
    name: '$self ~ [^*:=\s]+'
    type: $type
    optional: $value
    rest: {$self: '\*.*'}
    by_keyword: true
  returns: $return_type
  async: $:async
  constructor: __init__
  fields:
    - {kind: assignment, name: $left}

branches:
  kinds: [if_statement, elif_clause, for_statement, while_statement, except_clause, case_clause]
  default: 'case\s+_\s*:'
  words: '(?:if|for|while|except|case)\b'

imports:
  resolver: python
  statements:
    - {kind: import_statement, each: $name, module: $name|self, alias: $alias|name|self}
    - {kind: import_from_statement, from: $module_name, each: $name, name: $name|self, alias: $alias|name|self}
    - {kind: import_from_statement, from: $module_name, name: '*'}

# pytest and unittest
outline:
  - is: test
    kind: function_definition
    where: {$name: 'test.*'}
    unless: {$<:decorator: '@[\w.]*\bfixture\b.*'}
    value: $^:decorated_definition|self
  - is: before
    kind: function_definition
    where: {$name: 'setUp|setUpClass|asyncSetUp|setUpTestData|setup|setup_(method|class|function)'}
    name: $name
  - {is: before, kind: function_definition, where: {$<:decorator: '.*autouse=True.*'}, name: $name}
  - is: after
    kind: function_definition
    where: {$name: 'tearDown|asyncTearDown|teardown|teardown_(method|function)'}
    name: $name
  - {is: helper, kind: function_definition}
  - {is: suite, kind: class_definition, marks: $<:decorator, bases: $superclasses/*!=object}
  - {is: mark, kind: expression_statement, where: {$0/left: pytestmark}, value: $0/right}
  - is: before
    kind: expression_statement
    where: {$self: '[^(]*(pytest\.skip|importorskip)\(.*', $^:module|^/^:class_definition: true}
    name: $0/left
    value: $0
  - {is: helper, kind: expression_statement, name: $0/left, value: $0/right}
  - {is: before, kind: if_statement, where: {$self: '(?!.*def ).*skip\(.*'}}
  - {is: extension, kind: delete_statement}
  - is: enter
    kind: decorated_definition block if_statement elif_clause else_clause try_statement with_statement ERROR
  - {is: ignore}

marks:
  skipUnless(condition=$C): (skip (not $C))
  skipUnless($C): (skip (not $C))
  skipif|skipIf|xfail(condition=$C:text): (skip (name $C))
  skipif|skipIf|xfail(condition=$C): (skip $C)
  skipif|skipIf|xfail($C:text): (skip (name $C))
  skipif|skipIf|xfail($C): (skip $C)
  skip|xfail|expectedFailure: (skip true)
  skip*|Skip*|SKIP*: (skip $MARK)
  patch|object: $MARK

assertions:
  fails: fail
  skips: skip skipTest xfail SkipTest
  assumes: {importorskip: false}
  catches_failure: AssertionError Exception BaseException
  mocks: patch patch.object setattr
  shared_files: conftest.py

self: [self, cls, super]

terms:
  true false none: (constant)
  integer float: (number)
  string:
    - {where: $:interpolation, term: (template $$$1..-1)}
    - (string)
  string_content: (content)
  concatenated_string: (join $$$*)
  list tuple set expression_list pattern_list tuple_pattern list_pattern: (list $$$*)
  dictionary: (map $$$*)
  pair: (pair $key $value)
  attribute: $object.$attribute
  subscript: (item $$$*)
  slice: (slice)
  call: $function($$$arguments:argument_list/*|arguments:generator_expression)
  keyword_argument: (pair (text $name) $value)
  await: (await $$$*)
  binary_operator boolean_operator unary_operator not_operator: (operation)
  expression_statement parenthesized_expression interpolation decorator typed_parameter: $0
  lambda: (function [$$$parameters/*!=self!=cls] (return $body))
  function_definition: (bind $name (function [$$$parameters/*!=self!=cls] $body $$$<:decorator))
  decorated_definition: $definition
  default_parameter typed_default_parameter: (pair $name $value)
  list_splat_pattern dictionary_splat_pattern: (rest $0)
  positional_separator keyword_separator pass_statement import_statement import_from_statement ellipsis: ()
  block finally_clause: (block $$$*)
  assignment: (bind $left $right)
  assert_statement: assert($0)
  raise_statement: (throw $$$*)
  return_statement: (return $$$*)
  yield: (yield $$$*)
  break_statement: (break)
  continue_statement: (continue)
  if_statement: (if $condition $consequence $alternative)
  elif_clause: (if $condition $consequence $>)
  else_clause: $body
  for_statement: (each $left $right $body)
  while_statement:
    - {where: {$condition: '[( ]*(False|0)[ )]*'}, term: ()}
    - (block $$$*)
  with_statement: $0/0
  with_item: (with $value:as_pattern/0|value $value:as_pattern/alias/0 $>|^/^/body)
  try_statement: (block (try $body $:else_clause $$$:except_clause) $:finally_clause)
  except_clause: (catch $value:as_pattern/0|value $value:as_pattern/alias/0 $-1)

rewrites:
  assert(all((other $CLAIM (other:for_in_clause $PATTERN $ROWS)))): (each $PATTERN $ROWS assert($CLAIM))
