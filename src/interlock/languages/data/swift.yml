title: Swift
endings: {.swift: swift}
comments: [comment, multiline_comment]
strings: [line_string_literal, multi_line_string_literal, raw_string_literal]
may_be_empty: [source_file]

syntax:
  comments: [line_comment, '\A#!.*']
  nested_comments: true
  strings:
    - '(?P<signs>#+)(?P<quote>"{3}|"|/)[\s\S]*?(?P=quote)(?P=signs)'
    - '"{3}(?:[^\\]|\\[\s\S])*?"{3}'
    - '"(?:[^"\\\n]++|\\[^(\n]|\\\((?:[^"()\n]++|\([^"()\n]*+\))*+\))*+"'
    - '".*"'  # `\(…)` may hold strings of its own
    - '`[^`\n]+`'
    - '(?<=[(=,:] |.\()/(?![\s/*])(?:[^/\\\n]|\\.)++/'  # a regex

paths:
  tests: '(Tests|TestHelpers|TestSupport|TestUtilities)/.*\.swift$|(Tests|TestCase)\.swift$'
  test_start: '(?:@Test\b[\s\S]{0,300}?\bfunc `?|\bfunc (?=test\w*\(\)))([^`(\n]+)'

definitions:
  kinds:
    function_declaration: function
    init_declaration: function
    lambda_literal: function
    class_declaration: class
    protocol_declaration: class
    typealias_declaration: type
  name: '$name ~ [^`]+'
  body: $body|:statements
  parameters: $:parameter
  parameter: {name: $0, type: $-1, by_keyword: true}
  fields:
    - {kind: property_declaration enum_entry, name: $name}

branches:
  kinds: [if_statement, guard_statement, for_statement, while_statement, repeat_while_statement, catch_block,
    switch_entry]
  default: '(?:@unknown\s+)?default\b'
  words: '(?:if|guard|for|while|catch|case)\b'

# XCTest and Swift Testing
outline:
  - is: suite
    rule:
      kind: class_declaration
      follows: &switched_off {kind: directive, regex: '^#if\s+false\s*$', stopBy: {kind: directive}}
    hidden: {it is not compiled: $self}
  - is: test
    rule: {kind: function_declaration, regex: '@Test\b|func test\w*\(\)', follows: *switched_off}
    line: $name
    hidden: {it is not compiled: $self}
  - is: enter  # the tests of its class use these helpers
    kind: class_declaration
    where: $:extension
    unless: {$body/:function_declaration: '([^{]*@Test\b|[^{]*\bfunc test\w*\(\)).*'}
  - is: suite  # also a struct, an actor, an enum or an extension
    kind: class_declaration
    marks: $:modifiers/:attribute/:call_expression
    bases: '$:extension/^/name|:inheritance_specifier ~ ^[\w.]+'
  - is: test
    kind: function_declaration
    where: {$:modifiers/:attribute/0=Test: true}
    name: '$name ~ [^`]+'
    line: $name
    marks: [$:modifiers/:attribute/:call_expression, $:modifiers/:attribute/0=Test/^]
  - is: test
    kind: function_declaration
    where:
      $name: 'test.*'
      $:parameter|:type_parameters: false
      # The base class, or the class that an extension extends, is mostly in another file, so it is known by its name.
      $^/^/:inheritance_specifier|^/^/:extension/^/name: '.*(Test|Case|Spec).*'
    line: $name
    hidden:
      it is private: $:modifiers/:visibility_modifier=private|:modifiers/:visibility_modifier=fileprivate
      its extension is private: {$^/^/:extension: true, $^/^/:modifiers/:visibility_modifier: '(file)?private'}
      it is static: {$:modifiers/*|:class: 'static|class'}
  - {is: before, kind: function_declaration, where: {$name: 'setUp(WithError)?'}, name: $name}
  - {is: after, kind: function_declaration, where: {$name: 'tearDown(WithError)?'}, name: $name}
  - {is: before, kind: init_declaration, unless: $:parameter}
  - {is: after, kind: deinit_declaration}
  - {is: helper, kind: function_declaration}
  - {is: helper, kind: property_declaration, value: $value|computed_value|name}
  - {is: enter, kind: class_body enum_class_body ERROR}
  - {is: ignore}

marks:
  disabled(if=$CONDITION): (skip $CONDITION)
  enabled(if=$CONDITION): (skip (not $CONDITION))
  disabled($$$, $CONDITION:function): (skip $MARK)
  disabled: (skip true)
  enabled: (skip $MARK)
  product($A, $B, $FIRST, $SECOND): (cases $A $FIRST (cases $B $SECOND $TEST))
  arguments($ROWS): (rows $ROWS)

assertions:
  fails: XCTFail Issue.record
  skips: XCTSkip Test.cancel
  assumes: {XCTSkipIf: true, XCTSkipUnless: false}
  is_typed: true
  shares_folder: true
  project_files: '*Helper*.swift *Support*.swift *Util*.swift *Assert*.swift *TestCase*.swift XCTest*.swift'

self: [self, Self, super]

terms:
  boolean_literal: (constant)
  integer_literal real_literal hex_literal oct_literal bin_literal: (number)
  line_string_literal multi_line_string_literal: (join $$$*)
  line_str_text str_escaped_char: (content)
  multi_line_str_text: (words)
  raw_string_literal: (string:raw)
  simple_identifier:
    # A helper is called with the label of a parameter, and its body uses the name.
    - {where: {$^:parameter: true, $>:simple_identifier: true}, term: (bind (name $>) (name))}
    - where: {$^:if_statement:guard_statement: true, $<:value_binding_pattern: true}
      term: (bind (name) (first $>!else!statements!type_annotation!if_statement!value_binding_pattern (name)))
    - (name)
  value_binding_pattern: (operator:!= (name $>) null)
  type_identifier self_expression super_expression special_literal: (name)
  user_type: (name $self '(\w+)\s*(?:<.*)?$')
  array_literal: (list $$$element)
  dictionary_literal:
    - {where: $:nil, term: '(other:dictionary [$$$key] [$$$value])'}  # `*` does not find `nil`
    - (pairs $$$*)
  tuple_expression:
    - where: {$name: true, $^:array_literal: true, $:nil: false}  # a row whose cells are read by name
      unless: $^/^/item/:pattern|^/^:attribute/^/^/:parameter/>:parameter
      term: (pairs $$$*)
    - (one $$$value)
  pattern:
    - {where: $bound_identifier, term: $bound_identifier}
    - {where: {$self: '\(.*'}, term: (list $$$*)}
    - {where: $1, term: (other:pattern $$$*)}
    - $0
  navigation_expression:
    - {where: $suffix/suffix=self, term: $0}
    - {where: $suffix/suffix=count, term: $target.length}
    - $target.(name $suffix/suffix)
  call_expression:
    # The grammar reads `#if` and `#endif` as statements, so one between them is known by the directive that is next.
    - where: &conditional {$^:statements: true, $>:directive: true, $>>:directive: '#(else|endif).*'}
      term: (if (name $^/:directive '#if\s*(.*)') $0($$$-1/:value_arguments/*, $$$-1/:lambda_literal) ())
    - where:  # a row of a table, whose cells are read by name
        $^:array_literal/^:attribute:for_statement|^:array_literal/^/name: '(?i)@.*|for\b.*|\w*(cases|rows|table)'
        $0: '[A-Z]\w*|\.init'
        $-1/:value_arguments/0/name: true
      term: (map $$$-1/:value_arguments/*)
    - {where: {$0: 'super\.(setUp|tearDown)(WithError)?'}, term: ()}  # a base class's hooks are run anyway
    - {where: {$-1: '\[.*'}, term: (item $0 (one $$$-1/0/*))}
    - where: {$^:attribute: true, $0:prefix_expression: true}
      term: '$0/target($$$-1/:value_arguments/*, $$$-1/:lambda_literal)'
    - where: $0:call_expression
      unless: $-1/:value_arguments
      term: '$0/0($$$0/-1/:value_arguments/*, $$$-1/:lambda_literal)'
    - $0($$$-1/:value_arguments/*, $$$-1/:lambda_literal)
  constructor_expression: $0($$$-1/:value_arguments/*, $$$-1/:lambda_literal)
  macro_invocation:
    - where: {$0: require, $^/^:statements: true}
      term: macro_expect($$$-1/:value_arguments/*, $$$-1/:lambda_literal)
    - {where: {$0: expect}, term: 'macro_expect($$$-1/:value_arguments/*, $$$-1/:lambda_literal)'}
    - {where: {$0: require}, term: 'macro_require($$$-1/:value_arguments/*, $$$-1/:lambda_literal)'}
    - $0($$$-1/:value_arguments/*, $$$-1/:lambda_literal)
  attribute:
    - where: $:simple_identifier=arguments/>/>
      term: product($$$^/^/:parameter/0, $$$:simple_identifier=arguments/>)
    - {where: $:simple_identifier=arguments, term: 'arguments($$$:simple_identifier=arguments/>)'}
    - ()
  value_argument:
    - {where: {$name: 'file|filePath|line|sourceLocation'}, term: ()}
    - {where: $name, term: (pair (text $name) $value)}
    - $value
  equality_expression:
    # The grammar reads `a == b && c` as `a == (b && c)`.
    - {where: {$op: '==', $rhs:conjunction_expression: true}, term: (operator:and (operator:== $lhs $rhs/lhs) $rhs/rhs)}
    - {where: {$op: '!=', $rhs:conjunction_expression: true}, term: (operator:and (operator:!= $lhs $rhs/lhs) $rhs/rhs)}
    - {where: {$op: '==', $rhs:disjunction_expression: true}, term: (operator:or (operator:== $lhs $rhs/lhs) $rhs/rhs)}
    - (operation)
  comparison_expression additive_expression multiplicative_expression: (operation)
  conjunction_expression disjunction_expression: (operation)
  infix_expression:  # the grammar takes some comparisons for custom operators
    - {where: {$op: '<='}, term: (operator:<= $lhs $rhs)}
    - {where: {$op: '>='}, term: (operator:>= $lhs $rhs)}
    - {where: {$op: '=='}, term: (operator:== $lhs $rhs)}
    - {where: {$op: '!='}, term: (operator:!= $lhs $rhs)}
    - (other:infix $lhs $op $rhs)
  prefix_expression:
    - {where: {$self: '\..*'}, term: (name '_').$target}
    - {where: {$self: '!.*'}, term: (not $target)}
    - {where: {$self: '&.*'}, term: $target}
    - (operation)
  check_expression: (operator:instanceof $0 $-1)
  try_expression:
    - {where: *conditional, term: '(if (name $^/:directive ''#if\s*(.*)'') $expr ())'}
    - {where: {$0: 'try\?'}, term: (other:optional $expr)}
    - $expr
  # The compiler lets no `await` be left out.
  await_expression as_expression postfix_expression directly_assignable_expression: $0
  interpolated_expression switch_pattern existential_type: $0
  lambda_parameter: (name $0)
  function_declaration:
    # A trailing closure has no label, so closures come straight after the parameters that have none.
    - where: $^:statements
      term: >-
        (bind $name (function [$$$:parameter/0=_/^ $$$:parameter/-1:function_type/^/0!=_/^
        $$$:parameter/-1!function_type/^/0!=_/^] $body))
    - >-
      (function [$$$:parameter/0=_/^ $$$:parameter/-1:function_type/^/0!=_/^
      $$$:parameter/-1!function_type/^/0!=_/^] $body)
  init_declaration deinit_declaration: (function [] $body)
  function_body:
    - where: {$^: '[^{]*->.*', $:statements/1: false}
      term: (result (block $$$^/:parameter/external_name!=_ $$$:statements/*))
    - (block $$$^/:parameter/external_name!=_ $:statements)
  parameter:
    - {where: {$self: '.*\.\.\.'}, term: (rest (name $external_name!=_|name))}
    # A default follows its parameter. One that has none gets a later default, which no call that compiles can use.
    - (pair (name $external_name!=_|name) (first $>!parameter!throws!user_type!function_body null))
  lambda_literal:
    - where: {$self: '\{\s*(try\s+)?(await\s+)?[a-z]\w*\(\$0\)\s*\}', $^/^/0:simple_identifier: true}
      term: (name $self '(\w+)\(')
    - {where: $type, term: '(function [$$$type/:lambda_function_type_parameters/*] (result (first $:statements (block))))'}
    - {where: {$self: '.*\$0.*'}, term: '(function [(name ''$0'')] (result (first $:statements (block))))'}
    - (function [] (result (first $:statements (block))))
  computed_property: (function [] (result (first $:statements (block))))()
  statements: (block $$$*)
  property_declaration: (bind $name (first $value null))
  assignment:
    - {where: {$target: _}, term: $result}
    - (update)
  control_transfer_statement:
    - where: {<<: *conditional, $:throw_keyword: true}
      term: (if (name $^/:directive '#if\s*(.*)') (throw $-1) ())
    - {where: *conditional, term: '(if (name $^/:directive ''#if\s*(.*)'') (return $$$result) ())'}
    - {where: $:throw_keyword, term: (throw $-1)}
    - {where: {$self: 'break.*'}, term: (break)}
    - {where: {$self: 'continue.*'}, term: (continue)}
    - {where: {$result/0: 'XCTFail|Issue\.record'}, term: (block $result (return))}
    - (return $$$result)
  if_statement:
    - {where: $1:statements:else, term: (if $0 $:else/<:statements|:statements $:else/>)}
    - where: {$0:value_binding_pattern: true, $3:statements: true}
      term: (block $1 (if $0 $3 $:else/>))
    - >-
      (block $$$bound_identifier
      (if (other:all $$$condition) $:else/<:statements|:statements $:else/>))
  guard_statement:
    - {where: $1:else, term: (if (not $0) $:statements ())}
    - where: {$0:value_binding_pattern: true, $3:else: true}
      term: (block $1 (if (operator:== (name $1) null) $:statements ()))
    - (block $$$bound_identifier (if (not (other:all $$$condition)) $:statements ()))
  directive: ()
  switch_statement: (switch $expr $$$:switch_entry)
  switch_entry:
    - {where: $:switch_pattern, term: (pair (one $$$:switch_pattern) (block $$$:statements/*!=break))}
    - (pair () (block $$$:statements/*!=break))
  for_statement:
    - {where: $:where_clause, term: (each $item $collection (if $:where_clause/-1 $:statements ()))}
    - (each $item $collection $:statements)
  while_statement repeat_while_statement: (loop $:statements)
  do_statement:
    - {where: $:catch_block, term: (try $:statements () $$$:catch_block)}
    - $:statements
  catch_block:
    # A failed assertion throws nothing. But a silent `catch` ends the test at a `try` that comes before one.
    - where: {$^/:statements/*: '(?!(try\s+)?(XCT|#))[^{]*?\btry\s.*'}
      unless: {$error|^/:statements/*/0=XCTFail|^/:statements/*/0=record|:statements/*/0!=print: true}
      term: (catch () error (block $$$:statements/*))
    - (catch (first $error/:user_type Error) (first $error/**:pattern/bound_identifier error) (block $$$:statements/*))

rewrites:
  # The grammar binds `!` and arithmetic tighter than a member or a call.
  (operator:not $X).$MEMBER: (not $X.$MEMBER)
  (operator:not $F)($$$ARGUMENTS): (not $F($$$ARGUMENTS))
  (operator:+ $A $F)($$$ARGUMENTS): (operator:+ $A $F($$$ARGUMENTS))
  (operator:- $A $F)($$$ARGUMENTS): (operator:- $A $F($$$ARGUMENTS))
  (operator:* $A $F)($$$ARGUMENTS): (operator:* $A $F($$$ARGUMENTS))
  (operator:/ $A $F)($$$ARGUMENTS): (operator:/ $A $F($$$ARGUMENTS))
  $ROWS.forEach($BLOCK): (iterate $ROWS $BLOCK)
  # XCTest. Messages are dropped.
  XCTAssertEqual($X, $EXPECTED, $$$, accuracy=$DISTANCE): assertEqual($X, approx($EXPECTED, abs=$DISTANCE))
  XCTAssertNotEqual($X, $OTHER, $$$, accuracy=$DISTANCE): assertNotEqual($X, approx($OTHER, abs=$DISTANCE))
  XCTAssertEqual($X, $EXPECTED, $$$): assertEqual($X, $EXPECTED)
  XCTAssertNotEqual($X, $OTHER, $$$): assertNotEqual($X, $OTHER)
  XCTAssert|XCTAssertTrue($X, $$$): assertTrue($X)
  XCTAssertFalse($X, $$$): assertFalse($X)
  XCTAssertNil($X, $$$): assertNull($X)
  XCTAssertNotNil($X, $$$): assertNotNull($X)
  XCTAssertIdentical($X, $Y, $$$): assertTrue((operator:=== $X $Y))
  XCTAssertNotIdentical($X, $Y, $$$): assertTrue((operator:!== $X $Y))
  XCTAssertGreaterThan($X, $Y, $$$): assertTrue((operator:> $X $Y))
  XCTAssertGreaterThanOrEqual($X, $Y, $$$): assertTrue((operator:>= $X $Y))
  XCTAssertLessThan($X, $Y, $$$): assertTrue((operator:< $X $Y))
  XCTAssertLessThanOrEqual($X, $Y, $$$): assertTrue((operator:<= $X $Y))
  XCTAssertThrowsError($X, $$$, $CHECK:function): $CHECK(assertThrows(Error, (function [] (return $X))))
  XCTAssertThrowsError($X, $$$): assertThrows(Error, (function [] (return $X)))
  XCTAssertNoThrow($X, $$$): assertDoesNotThrow((function [] (return $X)))
  XCTUnwrap($X, $$$): (checked $X assertNotNull(it))
  XCTExpectFailure|withKnownIssue($$$, $BLOCK:function): (try $BLOCK() () (catch () () (block)))
  XCTExpectFailure($$$): (skip true)
  wait|fulfillment(for|of=$EXPECTATIONS, $$$, timeout=$SECONDS): assertFulfilled($EXPECTATIONS)
  fulfillment(of=$EXPECTATIONS): assertFulfilled($EXPECTATIONS)
  waitForExpectations($$$): assertFulfilled(expectations)
  measure($$$, $BLOCK:function): (checked $BLOCK() assertWithinBaseline(it))
  # Swift Testing
  macro_expect|macro_require(throws=Never, $$$, $BLOCK): assertDoesNotThrow($BLOCK)
  macro_expect|macro_require(throws=$ERROR, $$$, $BLOCK): assertThrows($ERROR, $BLOCK)
  confirmation($$$OPTIONS, $BLOCK:function): (checked $BLOCK(confirm) assertConfirmed([$$$OPTIONS]))
  macro_expect($X, $$$): assertTrue($X)
  macro_require($X, $$$): (checked $X assertNotNull(it))
