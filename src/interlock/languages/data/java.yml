title: Java
endings: {.java: java}
comments: [line_comment, block_comment]
strings: [string_literal]
may_be_empty: [program]

syntax:
  comments: [line_comment, block_comment]
  strings: ['"{3}(?:[^\\]|\\[\s\S])*?"{3}', '(?!"{3})"(?:[^"\\\n]++|\\[\s\S])*+"', single_quoted]
  unclosed: ['(?:/\*|"{3})[\s\S]*', '["''].*']
  impossible: [missing_operand]
  semicolons: true

paths:
  tests: '(Tests?|TestCase|IT)\.java$'
  source_directories: [src/main/java/]
  collected: '/Test\w*\.java$|(Tests?|TestCase|IT)\.java$'
  test_start: '@\w*Test\b[\s\S]{0,300}?\bvoid (\w+)'

definitions:
  kinds:
    method_declaration: function
    constructor_declaration: function
    compact_constructor_declaration: function
    lambda_expression: function
    class_declaration: class
    interface_declaration: class
    enum_declaration: class
    record_declaration: class
    annotation_type_declaration: type
  parameter: {name: $name|:variable_declarator|self, type: $type, rest: $self:spread_parameter}
  returns: $type
  fields:
    - {kind: variable_declarator enum_constant}

branches:
  kinds: [if_statement, for_statement, enhanced_for_statement, while_statement, do_statement, catch_clause,
    switch_label]
  default: '(?:case\s+null\s*,\s*)?default\b'
  words: '(?:if|for|while|catch|case)\b'

imports:
  separator: .
  statements:
    - {kind: import_declaration, path: [$*]}

# JUnit 3, 4 and 5, and TestNG
outline:
  - is: suite
    kind: class_declaration interface_declaration
    marks: $:modifiers/*
    bases: '$superclass ~ extends\s+([\w.]+)'
    abstract: $self:interface_declaration|:modifiers/:abstract
    hidden:
      its inner class is not `@Nested`:
        $self:class_declaration/^:class_body:interface_body: true
        $:modifiers/:abstract:static|:modifiers/*/name=Nested: false
  - &test
    is: test
    kind: method_declaration
    where: {$:modifiers/*/name: '(\w+\.)*((?!Before|After)\w*Test|TestFactory|TestTemplate|Property|Theory)'}
    line: $name
    marks: $:modifiers/*
    hidden: {it is private or static: $:modifiers/:private:static}
  - <<: *test  # JUnit 3
    where: {$name: 'test.*', $^/^/superclass: 'extends\s+[\w.]*TestCase\b.*', $:modifiers/:public: true}
    unless: $:modifiers/*
  - <<: *test  # TestNG's `@Test` on a class
    where: {$^/^/:modifiers/*/name=Test: true, $:modifiers/:public: true}
    unless: $:modifiers/*
  - is: mark  # JUnit 4 puts a row in the fields that are marked for it, or else through the constructor
    kind: method_declaration
    where: {$:modifiers/*/name=Parameters: true, $:modifiers/:static: true}
    name: $name
    runs: >-
      (cases [$$$^/*/:modifiers/*/name=Parameter/^/^/^/declarator/name|^/:constructor_declaration/parameters/*/name]
      $name() $TEST)
  - {is: after, kind: method_declaration, where: {$name: tearDown}, name: $name}
  - {is: after, kind: method_declaration, where: {$:modifiers/*/name: '(\w+\.)*After(Each|Method)?'}, name: $name}
  - {is: before, kind: method_declaration, where: {$name: setUp}, name: $name}
  - is: before
    kind: method_declaration
    where: {$:modifiers/*/name: '(\w+\.)*Before(Each|All|Class|Method)?'}
    name: $name
  - {is: helper, kind: method_declaration, name: [$name, '$:modifiers ~ DataProvider\(\s*name\s*=\s*"(.*?)"']}
  - {is: helper, kind: variable_declarator, value: $value}
  - {is: enter, kind: class_body interface_body field_declaration ERROR}
  - {is: ignore}

marks:
  Disabled|Ignore: (skip true)
  '*(enabled=false)': (skip true)
  Disabled*|Enabled*: (skip $MARK)
  '*(expectedExceptions=$TYPE, expectedExceptionsMessageRegExp=$MESSAGE)': raises($TYPE, match=$MESSAGE)
  '*(expected|expectedExceptions=$TYPE)': raises($TYPE)
  ValueSource(*=$VALUES:list): (rows $VALUES)
  ValueSource(*=$VALUE): (rows [$VALUE])
  NullSource: (rows [null])
  EmptySource: (rows [''])
  NullAndEmptySource: (rows [null ''])
  CsvSource: (csv $MARK)
  '*(dataProvider=$METHOD)': (rows (name $METHOD)())
  MethodSource(value=$METHOD): (rows (name $METHOD)())
  MethodSource($METHOD): (rows (name $METHOD)())
  MethodSource: (rows (name $TITLE)())

# With AssertJ, Truth, Hamcrest and Mockito
assertions:
  fails: fail failBecauseExceptionWasNotThrown
  skips: abort SkipException TestAbortedException AssumptionViolatedException
  assumes: {assumeTrue: false, assumeFalse: true, assumeThat: false, assumeNotNull: false, assumeNoException: true}
  openers: assertThat that assertThatThrownBy assertThatCode assertThatExceptionOfType verify
  chain_openers: then expectStatus expectHeader expectBody
  response_checks: andExpect andExpectAll
  expected_first: true
  is_typed: true
  catches_failure: AssertionError AssertionFailedError Error Throwable
  catchers: catchThrowable
  subtests: dynamicTest
  mocks: thenReturn
  shares_folder: true

self: [this, super]

terms:
  true false null_literal: (constant)
  decimal_integer_literal hex_integer_literal binary_integer_literal decimal_floating_point_literal: (number)
  string_literal character_literal: (string)
  array_initializer element_value_array_initializer: (list $$$*)
  scoped_type_identifier: (name $self '[^.]*$')
  field_access: $object.$field
  array_access: (item $array $index)
  method_invocation: $object.$name($$$arguments/*)
  object_creation_expression: $type($$$arguments/*, $$$:class_body/:method_declaration)
  annotation marker_annotation: (name $name '[^.]*$')($$$arguments/*)
  element_value_pair: (pair (text $key) $value)
  binary_expression unary_expression: (operation)
  instanceof_expression: (operator:instanceof $0 $1)
  expression_statement parenthesized_expression class_literal generic_type finally_clause: $0
  cast_expression array_creation_expression: $-1
  method_declaration lambda_expression: (function [$$$parameters:identifier|parameters/*] (body $body))
  method_reference: (function [] (return $0.$:new|-1()))
  formal_parameter: $name
  spread_parameter: (rest $:variable_declarator/name)
  block: (block $$$*)
  local_variable_declaration: (block $$$declarator)
  variable_declarator: (bind $name (first $value null))
  resource: (bind:typed $name (first $value null))
  assignment_expression: (bind $left $right)
  assert_statement: assert($0)
  throw_statement: (throw $$$*)
  return_statement: (return $$$*)
  break_statement: (break $$$*)
  continue_statement: (continue $$$*)
  if_statement: (if $condition $consequence $alternative)
  switch_expression: (switch $condition $$$body/*)
  switch_rule switch_block_statement_group: (pair $0/0 (block $$$1..!break_statement))
  enhanced_for_statement: (each $name $value $body)
  for_statement while_statement do_statement: (loop $body)
  try_statement try_with_resources_statement: >-
    (block (try (block $$$resources/* $body) () $$$:catch_clause) $:finally_clause)
  catch_clause: (catch (one $$$0/:catch_type/*) $0/name $body)

rewrites:
  doReturn($$$).when($MOCK).$METHOD($$$ARGUMENTS): when($MOCK.$METHOD($$$ARGUMENTS)).thenReturn()
