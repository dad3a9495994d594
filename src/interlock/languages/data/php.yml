title: PHP
endings: {.php: php}
templates: [.blade.php]
comments: [comment]
strings: [string, encapsed_string]
may_be_empty: [program]
extension: php

# The grammar knows only code, so the lexer takes the HTML outside `<?php` and `?>` for a comment.
syntax:
  comments:
    - '(?:\A|\?>)[\s\S]*?(?:<\?(?:(?i:php)|=|(?=\s))|\Z)'
    - '(?://|#(?!\[))(?:[^?\n]++|\?(?!>))*+'
    - block_comment
    - '\b__halt_compiler\(\);[\s\S]*'
  strings:
    - '<<<[ \t]*["'']?(?P<label>\w+)["'']?\r?\n(?:.*\n)*?[ \t]*(?P=label)\b'
    - '"(?:[^"\\{]++|\\[\s\S]|\{\$(?:[^{}\n]++|\{[^{}\n]*+\})*+\}|\{)*+"'
    - '''(?:[^''\\]++|\\[\s\S])*+'''
    - '`(?:[^`\\]++|\\[\s\S])*+`'
  unclosed: ['(?:/\*|["'']|<<<[ \t]*["'']?\w)[\s\S]*']
  impossible: [missing_operand]
  semicolons: true

paths:
  tests: '/Tests/|^(?!/app/).*Test(Case)?\.php$'
  collected: 'Test\.php$'
  test_start: '(?:\w+ )*function (test\w*)|(?:it|test)\(["'']([^"''\n]+)'

definitions:
  kinds:
    function_definition: function
    method_declaration: function
    anonymous_function: function
    arrow_function: function
    class_declaration: class
    interface_declaration: class
    trait_declaration: class
    enum_declaration: class
  parameter: {name: '$name ~ \w+', type: $type, optional: $default_value, rest: $self:variadic_parameter, by_keyword: true}
  returns: $return_type
  constructor: __construct
  fields:
    - {kind: property_element property_promotion_parameter, name: '$name ~ \w+'}
    - {kind: const_element enum_case, name: $:name}

branches:
  kinds: [if_statement, else_if_clause, for_statement, foreach_statement, while_statement, do_statement, catch_clause,
    case_statement]
  words: '(?:if|for|foreach|while|catch|case)\b'

imports:
  separator: \
  drops_prefix: true
  statements:
    - {kind: namespace_use_clause, path: [$^/^/:namespace_name, $0], alias: $alias}
    - kind: require_expression require_once_expression include_expression include_once_expression
      where: $0/self:string:encapsed_string|0/right:string:encapsed_string
      module: '$0 ~ ([\w-]+)(?:\.\w+)*["'']$'
      name: '*'

# PHPUnit. The extension reads Pest's `it`, `test` and `describe`, and the traits that a class uses.
outline:
  - is: suite
    kind: class_declaration trait_declaration
    marks: &marks [$<:comment, $attributes/*/*]
    bases: '$:base_clause/* ~ \w+$'
    abstract: $:abstract_modifier|self:trait_declaration
    hidden: {its class extends no test case: {$self:class_declaration: true, $:base_clause: false}}
  - &test
    is: test
    kind: method_declaration
    where: {$name: 'test.*', $body: true}
    line: $name
    marks: *marks
    hidden: {it is not public: {$:visibility_modifier: 'private|protected'}}
  - {<<: *test, where: {$attributes/*/*/0: '(.*\\)?Test'}}
  - {<<: *test, where: {$<:comment: '/\*\*.*(?<!\w)@test(?![\w-]).*'}}
  - {is: before, kind: method_declaration, where: {$name: 'setUp(BeforeClass)?'}, name: $name}
  - {is: before, kind: method_declaration, where: {$attributes/*/*/0: '(.*\\)?Before(Class)?'}, name: $name}
  - {is: before, kind: method_declaration, where: {$<:comment: '/\*\*.*@before(Class)?\b.*'}, name: $name}
  - {is: after, kind: method_declaration, where: {$name: tearDown}, name: $name}
  - {is: after, kind: method_declaration, where: {$attributes/*/*/0: '(.*\\)?After'}, name: $name}
  - {is: after, kind: method_declaration, where: {$<:comment: '/\*\*.*@after\b.*'}, name: $name}
  - {is: helper, kind: method_declaration function_definition}
  - {is: helper, kind: const_element, name: $0, value: $1}
  - {is: helper, kind: property_element, name: '$name ~ \w+', value: $default_value}
  - {is: helper, kind: assignment_expression, name: $left:variable_name, value: $right}
  - is: helper
    kind: function_call_expression
    where: {$function: dataset}
    name: $arguments/0
    value: $arguments/1/-1
  - is: helper
    kind: member_call_expression
    where: {$object: 'expect\(\)', $name: extend}
    name: $arguments/0
    value: $arguments/1/-1
  - is: suite
    kind: foreach_statement
    name: ''
    marks: $0
    runs: (cases $1:pair/1|1 array_values($0) $TEST)
  - is: suite
    kind: if_statement
    unless: $alternative|body/:function_definition:class_declaration
    name: ''
    marks: $condition
    runs: (block (skip (not $condition)) $TEST)
  - {is: mark, kind: return_statement, runs: (block (skip true) $TEST)}
  - {is: extension, kind: use_declaration}
  - is: extension
    kind: expression_statement
    where: {$0: '\\?(it|test|todo|arch|describe|beforeEach|afterEach)\s*\(.*'}

focus: 'only\b'

# The tags of a doc comment are read as the attributes of the same name.
marks:
  Requires*: (skip $MARK)
  DataProvider($METHOD): (spread datasets((name $METHOD)()))
  DataProviderExternal($CLASS, $METHOD): (spread datasets($CLASS.$METHOD()))
  TestWith($ROW): (spread datasets([$ROW]))
  ExpectedException($TYPE): raises((name $TYPE))
  skip($CONDITION:function): (skip $CONDITION())
  skip($CONDITION:constant:operator:call:name:member:item): (skip $CONDITION)
  skip|todo: (skip true)
  skip*|onlyOn*: (skip $MARK)
  with($DATASET:text): (spread datasets((name $DATASET)))
  with($ROWS): (spread datasets($ROWS))
  throws($TYPE, $MESSAGE): raises($TYPE, match=$MESSAGE)
  throws($MESSAGE:text): raises(match=$MESSAGE)
  throws|throwsIf|throwsUnless($TYPE): raises($TYPE)
  fails: raises()

assertions:
  fails: fail
  skips: markTestSkipped markTestIncomplete SkippedTestError IncompleteTestError SkippedWithMessageException
  openers: expect assertThat
  expected_first: true
  subject_last: contains size above at-least assertError
  catches_failure: Throwable Exception RuntimeException AssertionFailedError ExpectationFailedException
  catchers: rescue
  shares_folder: true
  shared_files: Pest.php TestCase.php Helpers.php Expectations.php Datasets.php Datasets/ Helpers/ Expectations/

matchers:
  assertSame: assertStrictEquals
  expectExceptionCode: expectExceptionMessageMatches
  expectExceptionObject: expectException
  toBe: toStrictEqual
  assertString(Not)?ContainsString: assert\1Contains
  assertStringStartsNotWith: assertNotStartsWith
  assertStringEndsNotWith: assertNotEndsWith
  assertRegExp: assertMatchesRegularExpression
  assertNotRegExp: assertDoesNotMatchRegularExpression
  assertContainsEquals|toContainEqual: assertContains
  toMatch(?:Array|Object)|toHaveKeys|toHaveProperties: toMatchObject
  toEqualCanonicalizing: toMatchArray

self: [$this, self, static, parent]

terms:
  boolean null: (constant)
  integer float: (number)
  string: (string)
  encapsed_string: (join $$$*)
  string_content escape_sequence: (content)
  heredoc nowdoc: (join $$$value/*)
  nowdoc_string: (words)
  variable_name relative_scope: (name)
  qualified_name: $-1
  array_creation_expression:
    - {where: $*/1, term: (map $$$*)}
    - (list $$$*)
  array_element_initializer pair:
    - {where: $1, term: (pair $0 $1)}
    - $0
  list_literal: (list $$$*)
  member_access_expression nullsafe_member_access_expression: $object.$name
  scoped_property_access_expression: $scope.(name $name '\w+')
  class_constant_access_expression:
    - {where: {$1: class}, term: $0}
    - $0.$1
  subscript_expression: (item $0 $1)
  function_call_expression: $function($$$arguments/*)
  scoped_call_expression: $scope.$name($$$arguments/*)
  object_creation_expression: $0($$$:arguments/*)
  attribute: $0($$$parameters/*)
  argument:
    - {where: $name, term: (pair (text $name) $-1)}
    - $-1
  unary_op_expression: (operation)
  expression_statement parenthesized_expression error_suppression_expression by_ref named_type: $0
  cast_expression else_clause finally_clause: $-1
  method_declaration function_definition anonymous_function:
    # A generator of cases returns them all.
    - where: $body/*/0:yield_expression|body/*/body/*/0:yield_expression
      term: (function [$$$parameters/*] (block $body (return [$$$body/**:yield_expression])))
    - &own_matcher
      where: $^/^/^/name=extend/^/object/function=expect
      term: (function [value $$$parameters/*] (body $body))
    - (function [$$$parameters/*] $body)
  yield_expression: $0:array_element_initializer/-1|0
  arrow_function:
    - *own_matcher
    - {where: {$body: 'expect\(.*'}, term: '(function [$$$parameters/*] (block $body (return true)))'}
    - (function [$$$parameters/*] (body $body))
  simple_parameter property_promotion_parameter: (pair $name $default_value)
  variadic_parameter: (rest $name)
  compound_statement colon_block: (block $$$*)
  assignment_expression reference_assignment_expression: (bind $left $right)
  augmented_assignment_expression: (update)
  echo_statement print_intrinsic: print($$$*)
  throw_expression: (throw $0)
  return_statement exit_statement:
    - {where: {$0: 'expect\(.*'}, term: (block $0 (return true))}
    - (return $$$*)
  break_statement: (break)
  continue_statement: (continue)
  if_statement: (if $condition $body $alternative)
  else_if_clause: (if $condition $body $>)
  switch_statement: (switch $condition $$$body/*)
  case_statement: (pair $value (block $$$1..!break_statement))
  default_statement: (block $$$*!break_statement)
  foreach_statement:
    - {where: $1:pair, term: '(each [$$$1/*] enumerate($0) $2)'}
    - (each $1 array_values($0) $2)
  for_statement while_statement do_statement: (loop $body)
  try_statement: (block (try $body () $$$:catch_clause) $:finally_clause)
  catch_clause: (catch (one $$$type/*) $name $body)

# `it` is the object that a link of a chain is called on.
rewrites:
  # PHP's own functions
  count|sizeof|strlen|mb_strlen($X): len($X)
  $X.count(): len($X)
  in_array($ITEM, $X, $$$): contains($X, $ITEM)
  array_key_exists($KEY, $X): contains($X, $KEY)
  str_contains|str_starts_with|str_ends_with($X, $PART): contains($X, $PART)
  is_null($X): (operator:== $X null)
  empty($X): (operator:== $X [])
  array_slice($X, $START): $X.slice($START)
  array_slice($X, 0, $LENGTH): $X.take($LENGTH)

  # PHPUnit
  Assert|PHPUnit.$ASSERTION($$$ARGUMENTS): $ASSERTION($$$ARGUMENTS)
  test().$METHOD($$$ARGUMENTS): $METHOD($$$ARGUMENTS)
  assertSame($EXPECTED, $X, $MESSAGE): assertSame($EXPECTED, $X)
  assertEquals($EXPECTED, $X, $MESSAGE:name:template:call): assertEquals($EXPECTED, $X)
  expectNotToPerformAssertions|addToAssertionCount($$$): ()

  assertIsArray|assertIsList($X, $$$): assertInstanceOf(array, $X)
  assertIsString($X, $$$): assertInstanceOf(string, $X)
  assertIsInt($X, $$$): assertInstanceOf(int, $X)
  assertIsFloat($X, $$$): assertInstanceOf(float, $X)
  assertIsBool($X, $$$): assertInstanceOf(bool, $X)
  assertIsObject($X, $$$): assertInstanceOf(object, $X)

  # Pest
  it.toBeArray|toBeList(): it.toBeInstanceOf(array)
  it.toBeString(): it.toBeInstanceOf(string)
  it.toBeInt(): it.toBeInstanceOf(int)
  it.toBeFloat(): it.toBeInstanceOf(float)
  it.toBeBool(): it.toBeInstanceOf(bool)
  it.toBeObject(): it.toBeInstanceOf(object)
  preset().$NAME(): assertTrue(presets.$NAME)
  it.toHaveKey($KEY, $VALUE): it.toHaveProperty($KEY, $VALUE)

  # Laravel's responses. Any other `assert…` link says that some part of its object has its arguments.
  $RESPONSE.status|getStatusCode(): $RESPONSE.status
  $RESPONSE.content|getContent(): $RESPONSE.content
  it.assertStatus($CODE): assertSame($CODE, it.status)
  it.assertOk(): assertSame(200, it.status)
  it.assertCreated(): assertSame(201, it.status)
  it.assertAccepted(): assertSame(202, it.status)
  it.assertNoContent(): assertSame(204, it.status)
  it.assertMovedPermanently(): assertSame(301, it.status)
  it.assertFound(): assertSame(302, it.status)
  it.assertBadRequest(): assertSame(400, it.status)
  it.assertUnauthorized(): assertSame(401, it.status)
  it.assertForbidden(): assertSame(403, it.status)
  it.assertNotFound(): assertSame(404, it.status)
  it.assertMethodNotAllowed(): assertSame(405, it.status)
  it.assertConflict(): assertSame(409, it.status)
  it.assertGone(): assertSame(410, it.status)
  it.assertUnprocessable(): assertSame(422, it.status)
  it.assertTooManyRequests(): assertSame(429, it.status)
  it.assertInternalServerError(): assertSame(500, it.status)
  it.assertServiceUnavailable(): assertSame(503, it.status)
  it.assertSuccessful(): assertLessThan(300, it.status)
  it.assertRedirect(): assertTrue(it.location)
  it.assertRedirect|assertLocation($URL): assertSame($URL, it.location)
  it.assertRedirectToRoute($$$ROUTE): assertSame(route($$$ROUTE), it.location)
  it.assertRedirectContains($PART): assertContains($PART, it.location)
  it.assertSee|assertSeeText|assertSeeHtml($TEXT, $$$): assertContains($TEXT, it.content)
  it.assertDontSee|assertDontSeeText|assertDontSeeHtml($TEXT, $$$): assertNotContains($TEXT, it.content)
  it.assertContent($TEXT): assertSame($TEXT, it.content)
  it.assertExactJson($DATA): assertSame($DATA, it.json())
  it.assertJson|assertJsonFragment($DATA:map:list:name, $$$): assertContains($DATA, it.json())
  it.assertJsonPath($PATH, $CHECK:function): assertTrue($CHECK(it.json($PATH)))
  it.assertJsonPath($PATH, $VALUE): assertSame($VALUE, it.json($PATH))
  it.assertJsonCount($COUNT, $$$PATH): assertCount($COUNT, it.json($$$PATH))
  it.assertHeader($NAME): assertTrue(it.headers.get($NAME))
  it.assertHeader($NAME, $VALUE): assertSame($VALUE, it.headers.get($NAME))
  it.assertViewHas($NAME, null): it.assertViewHas($NAME)
  it.assertSessionHas($NAME, null): it.assertSessionHas($NAME)
  it.assertExitCode($CODE): assertSame($CODE, it.status)
  Artisan.call($$$COMMAND): artisan($$$COMMAND)

  # Livewire names a component's methods and properties in strings.
  $COMPONENT.call($METHOD:text, $$$ARGUMENTS): $COMPONENT.$METHOD($$$ARGUMENTS)
  it.assertSet($NAME:text, $VALUE): assertEquals($VALUE, it.$NAME)
  it.assertNotSet($NAME:text, $VALUE): assertNotEquals($VALUE, it.$NAME)

  # Laravel's database and fakes
  assertDatabaseHas($TABLE, $ROW, $$$): assertContains($ROW, table($TABLE))
  assertDatabaseMissing($TABLE, $ROW, $$$): assertNotContains($ROW, table($TABLE))
  assertDatabaseCount($TABLE, $COUNT, $$$): assertCount($COUNT, table($TABLE))
  assertDatabaseEmpty($TABLE, $$$): assertCount(0, table($TABLE))
  $FAKE.assertSent|assertQueued|assertPushed|assertDispatched($WHAT:name): assertTrue($FAKE.sent($WHAT))
  $FAKE.assertSent|assertQueued|assertPushed|assertDispatched($CHECK:function): assertTrue($CHECK($FAKE.sent()))
  $FAKE.assertSent|assertQueued|assertPushed|assertDispatched($WHAT, $CHECK:function): >-
    (block assertTrue($FAKE.sent($WHAT)) assertTrue($CHECK($FAKE.sent($WHAT))))
  $FAKE.assertSent*|assertQueued*|assertPushed*|assertDispatched*($WHAT, $COUNT:number): >-
    assertCount($COUNT, $FAKE.sent($WHAT))
  $FAKE.assertNotSent|assertNotQueued|assertNotPushed|assertNotDispatched($WHAT:name): assertCount(0, $FAKE.sent($WHAT))
  $FAKE.assertSentTo($USER, $WHAT, $CHECK:function): >-
    (block assertTrue($FAKE.sent($USER, $WHAT)) assertTrue($CHECK($FAKE.sent($USER, $WHAT))))
  $FAKE.assertSentTo($USER, $WHAT): assertTrue($FAKE.sent($USER, $WHAT))
  $FAKE.assertNotSentTo($USER, $WHAT): assertCount(0, $FAKE.sent($USER, $WHAT))
  $FAKE.assertSentCount|assertQueuedCount($COUNT): assertCount($COUNT, $FAKE.sent())

  # Symfony
  assertResponseStatusCodeSame($CODE, $$$): assertSame($CODE, response.status)
  assertResponseIsSuccessful($$$): assertLessThan(300, response.status)
  assertResponseRedirects(): assertTrue(response.location)
  assertResponseRedirects($URL): assertSame($URL, response.location)
  assertSelectorExists($SELECTOR, $$$): assertTrue(selector($SELECTOR))
  assertSelectorNotExists($SELECTOR, $$$): assertFalse(selector($SELECTOR))
  assertSelectorTextSame($SELECTOR, $TEXT, $$$): assertSame($TEXT, selector($SELECTOR))
  assertSelectorTextContains($SELECTOR, $TEXT, $$$): assertContains($TEXT, selector($SELECTOR))
  assertSelectorCount($COUNT, $SELECTOR, $$$): assertCount($COUNT, selector($SELECTOR))
  assertEmailCount|assertQueuedEmailCount($COUNT, $$$): assertCount($COUNT, emails)

flow:
  names: [variable_name, name]
  numbers: [integer, float]
  constants: [boolean, "null", class_constant_access_expression, relative_scope, unary_op_expression, throw_expression]
  strings: [string, encapsed_string, heredoc_body, nowdoc_body, shell_command_expression]
  holes: {variable_name: $self, member_access_expression: $self, member_call_expression: $self, subscript_expression: $self}
  operations: [binary_expression]
  sequences: [array_creation_expression, array_element_initializer, variadic_unpacking]
  made_of:
    parenthesized_expression: $*
    sequence_expression: $*
    heredoc: $value
    nowdoc: $value
    array_element_initializer: $-1
    subscript_expression: $0
    conditional_expression: [$body, $alternative]
    match_expression: $body/*/-1
  calls:
    function_call_expression: {callee: $function, arguments: $arguments}
    member_call_expression: {callee: $name, receiver: $object, arguments: $arguments}
    nullsafe_member_call_expression: {callee: $name, receiver: $object, arguments: $arguments}
    scoped_call_expression: {callee: $name, receiver: $scope, arguments: $arguments}
    object_creation_expression: {callee: $0, arguments: $:arguments}
  arguments:
    argument: {name: $name, value: $-1}
  members:
    member_access_expression: {object: $object, name: $name}
    nullsafe_member_access_expression: {object: $object, name: $name}
  assignments:
    assignment_expression: {name: $left, value: $right}
    augmented_assignment_expression: {name: $left, value: $right}
    foreach_statement: {name: $:pair/*|1, value: $0}
    const_element: {name: $0, value: $1}
  declarations:
    property_element: {name: $name, type: $^/type}
    property_promotion_parameter: {name: $name, type: $type}
    simple_parameter: {name: $name, type: $type}
    function_definition: {name: $name, type: $return_type}
    method_declaration: {name: $name, type: $return_type}
  plain_type: '\??(?:int|float|bool)'
  # Numbers, record ids, escaped text, and SQL that a query builder wrote.
  safe: |-
    (?x) ^\((?:int|float|bool)\) | ^array_map\(['"]intval | (?:->|::)(?:id|\w+_id|getTable(?:Prefix)?\(\)|toSql\(\))$
    | ^\\?(?:intval|floatval|absint|e|esc_\w+|htmlspecialchars|htmlentities|json_encode|number_format|date)\(
    | ^\$wpdb->prepare\(
  passes_text: implode|str_replace|strto(?:lower|upper)|array_keys|file_get_contents|base64_decode
  checks: ['\b(?:in_array|array_key_exists|is_numeric|is_int|ctype_\w+)\((\$\w+)', '\bpreg_match\(.{0,80}, (\$\w+)\)']
  blocks: [compound_statement]

shield/placeholder:
  fails: 'throw new (?:\\?NotImplemented|.*<unwritten>)'
  failing_kinds: [throw_expression]

shield/float-money:
  fix: Keep whole cents in an `int`, or use `Money` from brick/money.
  float_type: '\bfloat\b'
  float_value: '^(?:\(float\)|floatval\()'

shield/sql-injection:
  fix: 'Bind it: `prepare("… WHERE id = ?")` and `execute([$value])`. Take a table or column name from a fixed list.'
  find:
    - calls: [
        .query, .exec, .prepare, .select, .selectOne, .insert, .update, .delete, .statement, .unprepared, .executeQuery,
        .executeStatement, .createQuery, .fetchAllAssociative, .fetchAssociative, .fetchOne, .get_results, .get_row,
        .get_var, mysql_query,
      ]
      literal: <sql>
      needs: [<sql-words>]
    - calls: [mysqli_query, mysqli_prepare, pg_query]
      argument: 1
      literal: <sql>
    - calls: [.whereRaw, .orWhereRaw, .havingRaw, .where, .andWhere, .orWhere]
      literal: <sql-condition>
    - calls: [.orderByRaw]
      literal: '(?i)_ (?:asc|desc)\b|\w _$'

shield/shell-injection:
  fix: "Pass a list, with no shell: `new Process(['git', 'checkout', $branch])`. Or use `escapeshellarg`."
  find:
    - calls: [exec, shell_exec, system, passthru, popen, Process.fromShellCommandline]
    - calls: [proc_open, Process.run, Process.start]
      unless: '^[\w\\:]+\(\s*\['  # a list
      literal: '\S\s'
    - calls: [proc_open, .Process]
      argument: script
    - cues: ["`"]
      name: the shell
      rule: {kind: shell_command_expression, pattern: $VALUE}

shield/unsafe-eval:
  fix: Read it as data with `json_decode`, or look the action up in an array.
  find:
    - calls: [eval]
    - calls: [unserialize]
      unless: allowed_classes

shield/unsafe-html:
  fix: Let a template escape it, or wrap it in `htmlspecialchars`.
  find:
    - cues: [_GET, _POST, _REQUEST, _COOKIE]
      name: "`echo`"
      rule:
        kind: echo_statement, print_intrinsic
        regex: '\$_(GET|POST|REQUEST|COOKIE)\['
        has: {pattern: $VALUE, nthChild: 1}
    - calls: [response, .Response, .HtmlString]
      literal: <markup>

shield/tls-off:
  fix: Keep the check, and trust the private authority with `CURLOPT_CAINFO` or `'verify' => 'ca.pem'`.
  find:
    - calls: [curl_setopt]
      when: 'CURLOPT_SSL_VERIFY(?:PEER|HOST),\s*(?i:false|0)\s*\)$'
    - calls: [.withoutVerifying]
    - cues: [CURLOPT_SSL_VERIFYPEER, CURLOPT_SSL_VERIFYHOST, verify_peer, verify_peer_name, verify_host]
      rule:
        kind: array_element_initializer
        regex: ^(\\?CURLOPT_SSL_VERIFY(PEER|HOST)|["']verify_(peer(_name)?|host)["'])\s*=>\s*(?i:false|0)$
    - cues: [verify]
      needs: [GuzzleHttp, Client, client, withOptions]
      rule:
        kind: array_element_initializer
        regex: ^["']verify["']\s*=>\s*false$

shield/swallowed-error:
  fix: Catch only the exception that you expect, or log this one and throw it again.
  terms:
    empty: null|false|0|0\.0|""|''|\[\]|array\(\)|collect\(\)
  find:
    - cues: [catch]
      name: "`catch`"
      handler: true
      rule:
        kind: catch_clause
        all:
          - has: {field: type, has: {regex: '^\\?(Exception|Throwable)$'}}
          - has: {field: body, only: 'continue|return|(return |\$[\w>-]+ = )(<empty>)'}

shield/suppression:
  fix: "Mend what it reports, or name the one check: `@phpstan-ignore argument.type`, `phpcs:ignore Sniff.Name`."
  directive_cues: [ignore, disable, psalm-suppress, nosonar]
  directives:
    - '@phpstan-ignore-(?:next-)?line\b'
    - '@psalm-suppress all\b'
    - 'phpcs:(?:ignore|disable|ignoreFile)(?=\s*(?:$|\*/|--))'
    - '@codingStandardsIgnore(?:Line|Start|File)\b'
    - 'NOSONAR\b'

shield/debug-leftover:
  fix: Remove it. If the output should stay, use the project's logger.
  find:
    - calls: [var_dump, dd, dump, xdebug_break, debug_zval_dump, debug_print_backtrace]
    - calls: [.dd, .ddRawSql]
    - cues: [DEBUG, DBG, HERE, XXX]
      rule:
        kind: echo_statement, function_call_expression
        regex: '^(echo |error_log\()<debug-text>'
        not:
          inside: {kind: if_statement, has: {field: condition, regex: <debug-flag>}, stopBy: end}

tests/special-cased:
  runner_signs:
    - \bdefined\(["'](?:PHPUNIT_\w+|__PHPUNIT_PHAR__)["']\)
    - \bclass_exists\(["']?\\*(?:PHPUnit|Pest)\\
    - \b(?:str_contains|stri?pos|str_ends_with)\(.{0,60}(?:argv|SCRIPT_NAME|\[["'](?:class|file)).{0,30}["'](?i:phpunit|pest|\w*Test)\b
  mode_signs:
    - (?<=[>:])runningUnitTests\(\)
    - (?<=[>:])environment\(["']test(?:ing)?["']\)
    - (?:\b\w+\(|\$\w+\[)["'](?:APP_ENV|app\.env)["'][\])]\s*[=!]==?\s*["']test(?:ing)?["']
  exits: '(?<![\w$>:])(?:exit|die)(?:\(0?\)|(?=;))'
  functions: [function_definition, method_declaration, anonymous_function, arrow_function]
  always_called: '\(?(?:register_shutdown_function|it|test|(?:before|after)(?:All|Each))\('
  set_up_files: [/tests/bootstrap.php, /tests/Pest.php]
  equality: equals
  choices:
    if_statement: {condition: $condition, result: $body}
    else_if_clause: {condition: $condition, result: $body}
    conditional_expression: {condition: $condition, result: $body}
    case_statement: {case: $value, result: $1}
    match_conditional_expression: {case: $0, result: $1}
    array_element_initializer: {key: $0, result: $1}

# Which files, options and variables decide what the test runners run. docs/test-config.md describes the keys.

test_config_files:
  - format: phpunit
    names: phpunit*.xml phpunit*.xml.dist
    variants: '(?!phpunit(?:\.dist)?\.xml(?:\.dist)?$)'
  - {format: composer, names: composer.json}
  - format: text
    runner: phpunit
    directory: tests
    names: Pest.php
    patterns:
      off_value: >-
        (?P<setting>beforeEach)\((?:\)->|fn *\(\) *=> *\$this->|function *\(\) *\{\s*\$this->)(?P<value>skip(?=\((?:['"]|\)))|markTestSkipped)
  - format: text
    runner: phpunit
    directory: tests
    names: TestCase.php
    patterns:
      off_value: 'function (?P<setting>setUp)\(\)[^{]*\{[^{}]*?(?<=[;{])\s*[$\w]+(?:->|::)(?P<value>markTest(?:Skipped|Incomplete))'

test_config:
  test_files: 'Test\.php$'
  tag: '(?:@group|group\()[^\n]*\bNAME\b'
  other_commands: >-
    composer (?:install|update|require|validate|audit|config|dump-?autoload)|phpstan|psalm|pint|phpcs|php-cs-fixer|php -[lrv]
  runners:
    # Pest, ParaTest and Laravel's `artisan test` take PHPUnit's options and read its settings.
    phpunit:
      command: >-
        (?:php(?:[\d.]+|\$\S+)? (?:\S+ )*?(?:\S*/)?|composer exec
        |sail )?(?:(?:simple-)?phpunit(?:\.phar)?|pest|paratest|artisan test)|sail test
      operands: only_path
      flags: --parallel --ci --coverage --testdox --colors --no-coverage --stop-on-failure --compact --verbose -v
      options:
        only_suites: --testsuite
        except_suites: --exclude-testsuite
        only_names: --filter
        except_names: --exclude-filter
        only_tags: --group include.group
        except_tags: --exclude-group exclude.group
        shard: --shard
        changed_switch: --dirty --todos --retry
        off_switch: --update-snapshots
        idle_switch: --list-tests --list-suites --list-groups --list-test-files --version
        floor: --min
        lenient_switch: --dont-report-useless-tests --do-not-fail-on-*
        strict_switch: phpunit.failOn* phpunit.beStrictAbout* --fail-on-*
        settings_file: -c --configuration
        value: --bootstrap --log-junit --coverage-* --cache-directory -d
