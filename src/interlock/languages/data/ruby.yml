title: Ruby
endings: {.rb: ruby}
comments: [comment]
strings: [string]
may_be_empty: [program, heredoc_content]

syntax:
  closers: [end, '}']
  sure:
    - {kind: ') ] }', reason: a bracket is never closed}

paths:
  collected: '(_spec|_test|/test_[^/]*)\.rb$'
  test_start: 'def (test_\w*)|(?:it|test|specify|scenario)[ (]["'']([^"''\n]+)'

definitions:
  kinds: {method: function, singleton_method: function, lambda: function, class: class, module: module}
  name: '$name ~ [^:]*$'
  parameter: {optional: $value, rest: $self:splat_parameter:hash_splat_parameter}
  constructor: initialize
  fields:
    - {kind: assignment, name: $left}
    - {kind: call, where: {$method: 'attr_(reader|writer|accessor)'}, name: '$arguments/* ~ \w+'}

branches:
  kinds: [if, elsif, unless, if_modifier, unless_modifier, while, until, for, rescue, when, in_clause]
  words: '(?:if|unless|while|until|for|rescue|when|in)\b'

imports:
  statements:
    - {kind: call, where: {$method: 'require(_relative)?'}, unless: $receiver, module: $arguments/0, name: '*'}

# RSpec, Minitest and Rails
outline:
  - {is: suite, kind: class module, name: '$name ~ [^:]*$', bases: $superclass/0}
  - {is: test, kind: method, where: {$name: 'test_.*'}}
  - {is: before, kind: method, where: {$name: setup}, name: $name}
  - {is: after, kind: method, where: {$name: teardown}, name: $name}
  - {is: helper, kind: method singleton_method}
  - {is: helper, kind: assignment, name: $left, value: $right}
  - is: suite
    kind: call
    where: {$method: '[xf]?(describe|context|feature)|shared_(examples(_for)?|context)', $block: true}
    name: $arguments/0
    marks: &marks [$method, $arguments/1..]
    body: $block/body
  - is: test
    kind: call
    where: {$method: '[xf]?(it|specify|example|scenario)|its|test|skip|pending|focus', $block: true}
    name: $arguments/0|block/body
    marks: *marks
    function: $block
  - {is: before, kind: call, where: {$method: 'before|setup|background'}, value: $block}
  - {is: after, kind: call, where: {$method: 'after|teardown'}, value: $block}
  - is: helper
    kind: call
    where: {$method: '(let|subject)!?'}
    name: '$arguments/0|method ~ \w+'
    value: $block/body/-1
  - is: suite
    kind: call
    where: {$method: 'each|each_pair', $block: true}
    marks: $receiver
    runs: (cases (one $$$block/parameters/*) $receiver $TEST)
    body: $block/body
  - is: suite
    kind: if if_modifier
    unless: $alternative
    marks: $condition
    runs: (block (skip (not $condition)) $TEST)
    body: $consequence|body
  - is: suite
    kind: unless unless_modifier
    unless: $alternative
    marks: $condition
    runs: (block (skip $condition) $TEST)
    body: $consequence|body

focus: '\b(fit|fdescribe|fcontext|fspecify|fexample|fscenario|focus)$|:focus$|\bfocus: *true'

marks:
  xit|xspecify|xexample|xscenario|xdescribe|xcontext|xfeature|skip|pending: (skip true)
  "'skip|pending'": (skip true)
  options(skip|pending|unless=$C): (skip $C)
  options(if=$C): (skip (not $C))

assertions:
  fails: flunk fail
  skips: skip pending
  openers: expect
  expected_first: true
  catches_failure: Exception Assertion ExpectationNotMetError

matchers:
  refute|assert_not: assertFalse
  (?:refute|assert_not)_(equal|nil|empty|same|includes|match|instance_of|kind_of|in_delta): assertNot_\1
  be_an?|be_(?:an?_)?(?:kind|instance)_of: be_instance_of
  assert_kind_of: assert_instance_of
  raise_(?:error|exception): raises
  (start|end)_with: \1s_with
  match_array: members

self: [self]

terms:
  true false nil: (constant)
  integer float: (number)
  string:
    - {where: $:interpolation, term: (template $$$*)}
    - (string)
  string_content escape_sequence bare_string bare_symbol hash_key_symbol: (content)
  simple_symbol: (text $self '[^:].*')
  heredoc_beginning: (join $$$>>:heredoc_body/..-1)
  heredoc_content: (words)
  heredoc_body: ()
  regex: (other:regex $$$*)
  array string_array symbol_array left_assignment_list right_assignment_list destructured_parameter: (list $$$*)
  hash: (map $$$*)
  pair: (pair $key (first $value (name $key)))
  scope_resolution: (name $name)
  element_reference: (item $object (one $$$1..))
  identifier:
    - where: {$self: 'skip|pending|flunk|(assert|refute|expect)_.*', $^:body_statement:block_body:then: true}
      term: (name)()
    - {where: {$self: 'skip|pending|flunk', $^:if_modifier:unless_modifier: true}, term: (name)()}
    - (name)
  call: $receiver.$method($$$arguments/*, $$$block)
  binary unary: (operation)
  interpolation in exception_variable: $0
  parenthesized_statements: $-1
  block do_block: (function [$$$parameters/*] $body)
  lambda: (function [$$$parameters/*] (result $body/body))
  method singleton_method:
    - where: {$name: 'test_.*|setup|teardown'}
      term: (bind (name $name) (function [] $body))
    - (bind (name $name) (function [$$$parameters/*] (result $body)))
  optional_parameter keyword_parameter: (pair $name $value)
  splat_parameter: (rest $name)
  block_body then else do ensure: (block $$$*)
  body_statement begin:
    - {where: $:rescue, term: (block (try (block $$$*!rescue!else!ensure) $:else $$$:rescue) $:ensure)}
    - (block $$$*)
  rescue: (catch (first $exceptions StandardError) $variable $body)
  exceptions: (one $$$*)
  assignment: (bind $left $right)
  operator_assignment: (update)
  return next: (return $$$0/*)
  break: (break)
  if elsif: (if $condition $consequence $alternative)
  unless: (if (not $condition) $consequence $alternative)
  if_modifier: (if $condition $body ())
  unless_modifier: (if (not $condition) $body ())
  case: (switch $value $$$:when:else)
  when: (pair (one $$$pattern/0) $body)
  for: (each $pattern $value $body)
  while until: (loop $body)

rewrites:
  $CLASS.new($$$ARGUMENTS): $CLASS($$$ARGUMENTS)
  raise($$$ERROR): (throw $$$ERROR)
  $ROWS:map.each|each_pair($BLOCK): (iterate $ROWS.items() $BLOCK)
  $ROWS.each($BLOCK): (iterate $ROWS $BLOCK)
  is_expected.$VERB($$$REST): expect(subject).$VERB($$$REST)
  expect($X).to(be($Y)): expect($X).eq($Y)
  expect($X).to($MATCHER:name, $$$): expect($X).$MATCHER()
  expect($X).to($MATCHER:name($$$ARGUMENTS), $$$): expect($X).$MATCHER($$$ARGUMENTS)
  expect($X).not_to|to_not($MATCHER:name, $$$): expect($X).not.$MATCHER()
  expect($X).not_to|to_not($MATCHER:name($$$ARGUMENTS), $$$): expect($X).not.$MATCHER($$$ARGUMENTS)
  assert_match($PATTERN, $X, $$$): assert_match($X, $PATTERN)
