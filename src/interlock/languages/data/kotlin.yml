title: Kotlin
endings: {.kt: kotlin, .kts: kotlin}
extension: kotlin
comments: [line_comment, multiline_comment]
strings: [string_literal]
may_be_empty: [source_file, simple_identifier]  # the grammar wants an item in `[]`

custom_shields:
  endings: {.ktm: kotlin}

syntax:
  comments: [line_comment, '\A#!.*']
  nested_comments: true
  strings:
    - '\$\$+(?:"{3}[\s\S]*?"{3,}|"(?:[^"\\\n]|\\.)*")'  # here `${` is text
    - "'(?:[^'\\\\\\n]|\\\\.\\w*)'"
    - '`[^`\n]+`'
  templates: ['"""', '"']
  impossible: [missing_operand]

paths:
  tests: '/src/(test[A-Z]\w*|\w+Test([A-Z]\w*)?)/|(Tests?|TestCase|IT)\.kt$'
  source_directories: [src/main/kotlin/, Main/kotlin/]
  test_start: '@\w*Test\b[\s\S]{0,300}?\bfun `?([^`(\n]+)|(?:test|it|should|[tT]hen)\("([^"\n]+)'

definitions:
  kinds:
    function_declaration: function
    secondary_constructor: function
    anonymous_function: function
    lambda_literal: function
    class_declaration: class
    object_declaration: class
    type_alias: type
  name: '$:simple_identifier|:type_identifier ~ [^`]+'
  line: $:simple_identifier|:type_identifier
  body: $:function_body:class_body:enum_class_body:statements
  parameters: $:function_value_parameters/:parameter
  parameter: {name: $0, type: $1, by_keyword: true}
  returns: $:user_type:nullable_type
  fields:
    - {kind: property_declaration, name: $:variable_declaration/0}
    - {kind: class_parameter enum_entry, name: $:simple_identifier}

branches:
  kinds: [if_expression, for_statement, while_statement, do_while_statement, catch_block, when_entry]
  default: 'else\b'
  words: '(?:if|for|while|catch)\b|->'

imports:
  separator: .
  statements:
    - {kind: import_header, path: [$:identifier, $:wildcard_import], alias: $:import_alias/0}

# JUnit 4 and 5, kotlin.test and Kotest
outline:
  - is: suite
    kind: class_declaration object_declaration
    name: $:type_identifier
    body: $:primary_constructor:delegation_specifier:class_body
    marks: $:modifiers/:annotation
    bases: '$:delegation_specifier ~ ^[\w.]+'
    abstract: $:interface|:modifiers/:inheritance_modifier=abstract
    hidden:
      its inner class is not `@Nested`:
        $:modifiers/:class_modifier=inner: true
        $:modifiers/:annotation/0=Nested: false
  - is: test
    kind: function_declaration
    where: {$:modifiers/:annotation: '@(\w+\.)*((?!Before|After)\w*Test|TestFactory|TestTemplate|Theory)\b.*'}
    <<: &method
      name: $:simple_identifier
      line: $:simple_identifier
      marks: $:modifiers/:annotation
      hidden:
        it is private: $:modifiers/:visibility_modifier=private
        its body is a lambda that nothing calls: $:function_body/:lambda_literal
        its `@Test` is another annotation under that name:
          $:modifiers/:annotation/0=Test: true
          $^^:source_file/:import_list: '.*\.(?!\w*Test\b)\w+ +as +Test\b.*'
  - is: test  # JUnit 3
    kind: function_declaration
    where: {$:simple_identifier: 'test.*', $^/^/:delegation_specifier: '[\w.]*TestCase\(.*'}
    unless: $:function_value_parameters/*
    <<: *method
  - is: mark  # JUnit 4 puts a row through the constructor
    kind: function_declaration
    where: {$:modifiers/:annotation: '@(\w+\.)*Parameters\b.*'}
    name: $:simple_identifier
    runs: (cases [$$$^/^/^/^/:primary_constructor/*/:simple_identifier] $:simple_identifier() $TEST)
  - is: before
    kind: function_declaration
    where: {$:modifiers/:annotation|:simple_identifier: '@(\w+\.)*Before(Each|All|Class|Test)?|setUp|before(Test|Each)'}
    name: $:simple_identifier
  - is: after
    kind: function_declaration
    where: {$:modifiers/:annotation|:simple_identifier: '@(\w+\.)*After(Each|Test)?|tearDown|after(Test|Each)'}
    name: $:simple_identifier
  - is: suite  # a function that declares Kotest's tests
    kind: function_declaration
    where: {$receiver|:function_body/:call_expression/0: '\w+(Spec|(Container|Root)Scope)'}
    name: $:simple_identifier
    body: $:function_body
  - {is: helper, kind: function_declaration, name: $:simple_identifier}
  - is: suite
    kind: property_declaration
    where: {$:call_expression/0: '[a-z]+Spec'}
    name: $:variable_declaration/0
    body: $:call_expression/:call_suffix
  - is: helper
    kind: property_declaration
    name: $:variable_declaration/0
    value: $:variable_declaration/>|:variable_declaration/0
  - {is: helper, kind: class_parameter, name: $:simple_identifier, value: $:simple_identifier}

  # Kotest's containers and tests: `test("a") { }`, `test("a").config(…) { }`, `"a" { }` and `"a".config(…) { }`
  - is: suite
    kind: call_expression
    where:
      $0: '`?[xf]?(?i:context|describe|given|when|and|feature)`?(\(.*\)\s*\.config)?'
      <<: &holds_tests
        $-1/**:statements/*: '(`?[xf]?(?i:context|describe|given|when|and|test|it|should|then|expect|scenario)`?\(\s*"|"[^\n]*"\s*(\{|-\s*\{|\.config|should\s*\{)|with(Data|Tests|Its|Thens|Shoulds)\b).*'
    <<: &named_by_argument
      name: '$0/0/:call_suffix/:value_arguments/0|:call_suffix/:value_arguments/0 ~ ^(?:"+(?:!|f:)?)?(.*?)"*$'
      marks: [$0, $:call_suffix/:value_arguments/*, $0/0/:call_suffix/:value_arguments/0]
    body: &lambda_body $:call_suffix/:annotated_lambda/:lambda_literal/:statements
  - is: test
    kind: call_expression
    where:
      $0: '`?[xf]?(?i:context|describe|given|when|and|feature|test|it|should|then|expect|scenario)`?(\(.*\)\s*\.config)?'
      $:call_suffix/:annotated_lambda: true
      $:call_suffix/:value_arguments: true
    <<: *named_by_argument
    function: $:call_suffix/:annotated_lambda
  - is: test
    kind: call_expression
    where: {$0: '".*"(\s*\.config)?', $:call_suffix/:annotated_lambda: true}
    name: &string_title '$0:string_literal|0/0:string_literal|0/0/0 ~ ^"+(?:!|f:)?(.*?)"*$'
    marks: [$0:string_literal|0/0, $:call_suffix/:value_arguments/*]
    function: $:call_suffix/:annotated_lambda
  - is: suite  # `"a" - { }` and `"a" should { }`
    kind: additive_expression infix_expression
    where: {$0: '".*', $-1:lambda_literal: true, <<: *holds_tests}
    name: *string_title
    marks: &string_marks [$0:string_literal|0/0/0, $0/:call_suffix/:value_arguments/*, $1:simple_identifier]
    body: $-1/:statements
  - is: test
    kind: additive_expression infix_expression
    where: {$0: '".*', $-1:lambda_literal: true}
    name: *string_title
    marks: *string_marks
    function: $-1
  - is: suite  # a loop around tests
    kind: call_expression
    where: {$0: '.*\.\s*forEach|forAll|withData', <<: *holds_tests}
    name: ''
    marks: $0
    runs: >-
      (cases (one $$$:call_suffix/:annotated_lambda/-1/:lambda_parameters/*) (first $0/0 [$$$:call_suffix/:value_arguments/*])
      $TEST)
    body: *lambda_body
  - {is: test, kind: call_expression, where: {$0: 'with(Data|Tests|Its|Thens|Shoulds|Contexts)'}, name: $0}
  - is: suite
    kind: for_statement
    name: ''
    marks: $1
    runs: (cases $0 $1 $TEST)
    body: $:control_structure_body
  - is: suite
    kind: if_expression
    unless: $alternative
    name: ''
    marks: $condition
    runs: (block (skip (not $condition)) $TEST)
    body: $consequence
  - is: before
    kind: call_expression
    where: {$0: 'before(Test|Each|Any|Spec|Container)'}
    value: $:call_suffix/:annotated_lambda
  - is: after
    kind: call_expression
    where: {$0: 'after(Test|Each|Any)'}
    value: $:call_suffix/:annotated_lambda
  - {is: enter, kind: call_expression, where: *holds_tests}
  - {is: before, kind: call_expression infix_expression assignment, where: $^:statements}
  - {is: ignore, kind: import_list package_header modifiers}

focus: '"f:|\bf(test|it|should|context|describe|given|then|feature|scenario|expect)$'

marks:
  Disabled|Ignore|Ignored: (skip true)
  xtest|xit|xshould|xthen|xThen|xexpect|xscenario|xcontext|xContext|xdescribe|xfeature: (skip true)
  xgiven|xGiven|xwhen|xWhen|xand|xAnd: (skip true)
  '~ ^"+!': (skip true)
  options(enabled=$CONDITION): (skip (not $CONDITION))
  options(enabledIf=(function $_ (block $CONDITION))): (skip (not $CONDITION))
  options(enabledIf|enabledOrReasonIf=$CONDITION): (skip $MARK)
  Test(enabled=false): (skip true)
  Disabled*|Enabled*|Ignore*|SdkSuppress|RequiresDevice: (skip $MARK)
  Test(expected=$TYPE): raises($TYPE)
  ValueSource(*=$VALUES:list): (rows $VALUES)
  NullSource: (rows [null])
  EmptySource: (rows [''])
  NullAndEmptySource: (rows [null ''])
  CsvSource: (csv $MARK)
  EnumSource(names=$NAMES:list): (rows $NAMES)
  MethodSource(value=$METHOD): (rows (name $METHOD)())
  MethodSource($METHOD): (rows (name $METHOD)())
  MethodSource: (rows (name $TITLE)())

# With AssertJ, Truth, assertk, Strikt, Hamcrest, MockK, Mockito, Turbine, Espresso and Compose
assertions:
  fails: fail failBecauseExceptionWasNotThrown
  skips: abort TestAbortedException AssumptionViolatedException
  assumes: {assumeTrue: false, assumeFalse: true, assumeThat: false, assumeNotNull: false, assumeNoException: true}
  openers: assertThat expectThat that assertThatThrownBy assertThatCode assertThatExceptionOfType verify
  matcher_prefixes: should
  chain_openers: then expectStatus expectHeader expectBody
  response_checks: andExpect andExpectAll
  expected_first: true
  is_typed: true
  catches_failure: AssertionError AssertionFailedError ComparisonFailure MultipleFailuresError Error Throwable
  catchers: catchThrowable runCatching
  subtests: dynamicTest
  mocks: thenReturn
  shares_folder: true

matchers:
  assertIs: assertInstanceOf
  assertIsNot: assertNotInstanceOf
  assertFailure: assertThatThrownBy
  shouldThrow(Any)?Unit|shouldThrow(With)?Message|shouldFail(WithMessage)?: shouldThrow
  shouldNotThrow(Any)?Unit: shouldNotThrow
  assertExists: shouldExist
  assertDoesNotExist: shouldNotExist
  assertCountEquals: shouldHaveSize
  assert(Text|Value|ContentDescription|RangeInfo)(Equals|Contains): shouldHave\1\2
  await(Complete): assert\1
  expect(MostRecentItem): await\1
  confirmVerified: verifyNoMoreInteractions
  whenever: when

self: [this, super]

terms:
  boolean_literal null_literal: (constant)
  integer_literal real_literal hex_literal bin_literal long_literal unsigned_literal: (number)
  character_literal: (string)
  string_literal:
    - {where: {$self: '""".*'}, term: (join $$$:string_content:interpolated_identifier:interpolated_expression)}
    - {where: $:interpolated_identifier:interpolated_expression, term: (template $$$:string_content:interpolated_identifier:interpolated_expression)}
    - (string)
  string_content:
    - {where: {$^: '""".*'}, term: (words)}
    - (content)
  simple_identifier type_identifier: (name)
  this_expression:
    - {where: {$self: this, $^^:lambda_literal|^^/receiver: true}, term: (name '@this')}
    - this
  collection_literal multi_variable_declaration: (list $$$*!=)
  user_type: (name $self '(\w+)\s*(?:<.*)?$')
  callable_reference:
    - {where: $:class, term: $0}
    - {where: $1, term: $0.$1}
    - $0
  navigation_expression:
    # What follows an assertion goes on from its subject.
    - {where: {$0:call_expression/0/-1/0: '(should|assert(?!That))[A-Z]\w*'}, term: (await $0).$-1/0}
    - {where: $-1/:class, term: $0}
    - $0.$-1/0
  directly_assignable_expression:
    - {where: $-1:navigation_suffix, term: (first $-3:navigation_suffix/0 $0).$-1/0}
    - {where: $-1:indexing_suffix, term: (item $0 $-1/0)}
    - $0
  indexing_expression: (item $0 (one $$$1/*))
  value_argument:
    - {where: $-2:simple_identifier, term: (pair (text $-2) $-1)}
    - $-1
  annotation: (first $:constructor_invocation $:user_type())
  constructor_invocation: $0($$$:value_arguments/*)
  infix_expression: $0.$1($2)
  additive_expression multiplicative_expression comparison_expression equality_expression: (operation)
  conjunction_expression disjunction_expression: (operation)
  prefix_expression:
    - {where: $:annotation:label, term: $-1}
    - (operation)
  postfix_expression:
    - {where: {$self: '.*!!'}, term: $0}
    - (operation)
  check_expression:
    - {where: $:is, term: (operator:instanceof $0 $1)}
    - {where: $:in, term: (operator:in $0 $1)}
    - {where: $1:user_type:nullable_type, term: (not (operator:instanceof $0 $1))}
    - (not (operator:in $0 $1))
  parenthesized_expression as_expression interpolated_expression spread_expression nullable_type: $0
  variable_declaration property_delegate when_condition: $0
  type_projection annotated_lambda when_subject: $-1
  receiver_type: (name '@this')
  anonymous_function: (function [$$$:function_value_parameters/:parameter] (body $:function_body))
  function_declaration: >-
    (bind $:simple_identifier (function [$receiver $$$:function_value_parameters/:parameter] (body $:function_body)))
  getter: $:function_body
  function_body control_structure_body finally_block: (first $0 (block))
  statements: (block $$$*)
  property_declaration:
    - where: {$:elvis_expression/1: '(return|continue|break|throw|fail|error)\b.*'}
      term: >-
        (block (bind $:variable_declaration:multi_variable_declaration $-1/0)
        (if (operator:== $:variable_declaration null) $-1/1 ()))
    - (bind $:variable_declaration:multi_variable_declaration (first $:variable_declaration:multi_variable_declaration/> null))
  assignment:
    - {where: {$self: '[^=]*[^-+*/%=]=.*'}, term: (bind:assigned $0 $-1)}
    - (update)
  elvis_expression:
    - {where: {$1: '(return|continue|break|throw|fail|error)\b.*', $^:statements: true}, term: (if (operator:== $0 null) $1 ())}
    - {where: {$1: '(throw|fail|error)\b.*'}, term: $0}
    - (other:elvis $0 $1)
  jump_expression:
    - {where: $:throw, term: (throw $0)}
    - {where: {$self: 'break.*'}, term: (break)}
    - {where: {$self: 'continue.*'}, term: (continue)}
    - (return $$$*!label)
  if_expression:
    - {where: $^:statements:control_structure_body:function_body, term: (if $condition $consequence $alternative)}
    - (other:if $condition $consequence $alternative)
  when_expression:
    - {where: $^:statements:control_structure_body:function_body, term: (switch $:when_subject $$$:when_entry)}
    - (other:when $:when_subject $$$:when_entry)
  when_entry:
    - {where: $:when_condition, term: (pair (one $$$:when_condition) $:control_structure_body)}
    - (pair () $:control_structure_body)
  for_statement: (each $0 $1 $:control_structure_body)
  while_statement do_while_statement: (loop $:control_structure_body)
  try_expression: (block (try $:statements () $$$:catch_block) $:finally_block)
  catch_block: (catch $:user_type $:simple_identifier $:statements)

rewrites:
  $X.java: $X
  $X.size: $X.length
  $X.count(): len($X)
  $X.trimIndent|toList|toTypedArray|asSequence|stream(): $X
  $A.to($B): '[$A $B]'
  Pair|Triple|row|tuple|listOf|setOf|arrayOf|*ArrayOf|mutableListOf|mutableSetOf|sequenceOf($$$ITEMS): '[$$$ITEMS]'
  mapOf|mutableMapOf|emptyList|emptySet|emptyMap|emptyArray($$$ITEMS): '[$$$ITEMS]'
  lazy((function $_ (block $VALUE))): $VALUE
  repeat($COUNT, $BLOCK): (iterate range($COUNT) $BLOCK)
  $ROWS.forAll($BLOCK): (iterate $ROWS $BLOCK)
  error($MESSAGE): (throw IllegalStateException($MESSAGE))
  runCatching($BLOCK).getOrThrow(): $BLOCK()
  $X.plusOrMinus($DISTANCE): approx($X, abs=$DISTANCE)
  $X.shouldContainExactly($ITEMS:list): $X.shouldBe($ITEMS)
  $X.shouldContainExactly($A, $B, $$$REST): $X.shouldBe([$A $B $$$REST])
  $X.shouldContainExactlyInAnyOrder($A, $B, $$$REST): $X.shouldContainExactlyInAnyOrder([$A $B $$$REST])
  assertTrue((function $_ (block $CONDITION))): assertTrue($CONDITION)
  assertFalse((function $_ (block $CONDITION))): assertFalse($CONDITION)
  assertFailsWith($TYPE, $MESSAGE:text:template:pair, $BLOCK): assertFailsWith($TYPE, $BLOCK)
  assertThrows($TYPE, $MESSAGE:text:template, $BLOCK): assertThrows($TYPE, $BLOCK)
  assertEquals($$$FIRST, expected=$EXPECTED): assertEquals($EXPECTED, $$$FIRST)
  assertEquals($EXPECTED, $$$REST, actual=$ACTUAL): assertEquals($EXPECTED, $ACTUAL, $$$REST)
  assertEquals($EXPECTED, $ACTUAL, $$$, absoluteTolerance=$DISTANCE): assertEquals($EXPECTED, $ACTUAL, $DISTANCE)
  assertTrue($X.isNotEmpty(), $$$): assertFalse($X.isEmpty())
  assertThatIllegalArgumentException(): assertThatExceptionOfType(IllegalArgumentException)
  assertThatIllegalStateException(): assertThatExceptionOfType(IllegalStateException)
  assertThatNullPointerException(): assertThatExceptionOfType(NullPointerException)
  '*Assert($X)': assertThat($X)
  assertThatNoException().isThrownBy($BLOCK): assertDoesNotThrow($BLOCK)
  assertThatCode($BLOCK).doesNotThrowAnyException(): assertDoesNotThrow($BLOCK)
  assumingThat($CONDITION, $BLOCK): (if $CONDITION $BLOCK() ())
  $RESPONSE.andExpect(status().$CHECK): $RESPONSE.andExpect(status().$CHECK())
  $NODE.assert($MATCHER): assertThat($NODE, $MATCHER)
  $VIEW.check(matches($MATCHER)): assertThat($VIEW, $MATCHER)
  $VIEW.check(doesNotExist()): $VIEW.shouldNotExist()
  every|coEvery((function $_ (block $CALL))).returns|answers|coAnswers($ANSWER): when($CALL).thenReturn($ANSWER)

flow:
  names: [simple_identifier, interpolated_identifier]
  numbers: [integer_literal, real_literal]
  constants: [prefix_expression, jump_expression, equality_expression, comparison_expression]
  strings: [string_literal]
  holes: {interpolated_identifier: $self, interpolated_expression: $0}
  operations: [additive_expression]
  sequences: [spread_expression]
  made_of:
    elvis_expression: $*
    parenthesized_expression: $*
    as_expression: $0
    indexing_expression: $0
    postfix_expression: $0
    control_structure_body: $-1
    statements: $-1
    if_expression: [$consequence, $alternative]
    when_expression: $:when_entry/-1
  calls:
    call_expression: {callee: $0, arguments: $:call_suffix/:value_arguments}
  arguments:
    value_argument: {name: $0, value: $-1}
  members:
    navigation_expression: {object: $0, name: $:navigation_suffix/0}
  assignments:
    property_declaration: {name: $:variable_declaration/0, value: $:variable_declaration/>, type: $:variable_declaration/1}
    assignment: {name: $0, value: $-1}
    for_statement: {name: $:variable_declaration/0, value: $1}
    lambda_parameters: {name: $:variable_declaration/0, value: $^/^/^/^/0:navigation_expression/0}
  implicit_parameters:
    it: $^^:annotated_lambda/^/^/0:navigation_expression/0
  declarations:
    class_parameter: {name: $:simple_identifier, type: $:user_type|:nullable_type}
    parameter: {name: $0, type: $1}
    function_declaration: {name: $:simple_identifier, type: $:user_type|:nullable_type}
  plain_type: '(?:Int|Long|Short|Byte|Double|Float|Boolean|BigDecimal|UUID|LocalDate\w*)\??'
  safe: '\.to(?:Int|Long|Double)(?:OrNull)?\(\)$|\{ "\?" \}$'
  passes_text: jointostring|(?:mutable)?(?:list|set|array|map)of|readtext|readbytes|inputstream|bytearrayinputstream
  checks: ['\b(\w+) !in ']
  blocks: [function_body, statements]

shield/placeholder:
  fails: '(?:return )?TODO\(|throw (?:NotImplemented|UnsupportedOperation|.*<unwritten>)|error\(.*<unwritten>'
  failing_kinds: [call_expression, jump_expression]
  idle: '(?:return )?(?:Unit|0L|empty(?:List|Map|Set)\(\)|listOf\(\))'
  body: $:function_body

shield/float-money:
  fix: Use `BigDecimal`, or whole cents in a `Long`.
  float_type: '^(?!.*->).*\b(?:Double|Float)\b'
  float_value: '\.to(?:Double|Float)\(\)$'

shield/sql-injection:
  fix: "Bind it: a `?` in the query, and the value as a parameter. Take a table or column name from a fixed list."
  find:
    - calls: [
        .execute, .executeQuery, .executeUpdate, .addBatch, .prepareStatement, .createQuery, .createNativeQuery, .query,
        .queryForObject, .queryForList, .queryForMap, .update, .batchUpdate, .rawQuery, .execSQL, .exec, .sql,
        .SimpleSQLiteQuery,
      ]
      literal: <sql>
      needs: [<sql-words>]

shield/shell-injection:
  fix: 'Start the program itself, one argument a string: `ProcessBuilder("git", "checkout", branch)`.'
  find:
    - calls: [.exec]
      unless: 'arrayOf\('
      literal: '\S\s'
      needs: [Runtime]
    - calls: [.exec, .ProcessBuilder, .command]
      argument: script
      needs: [Runtime, ProcessBuilder]

shield/unsafe-eval:
  fix: Read it as data, such as JSON into a known class, or look the action up in a map.
  find:
    - calls: [.eval]
      needs: [ScriptEngine, ScriptEngineManager, MVEL]
    - calls: [.evaluate, .parseExpression]
      needs: [GroovyShell, SpelExpressionParser, ExpressionParser]
    - calls: [.readObject]
      argument: receiver
      needs: [ObjectInputStream, XMLDecoder]

shield/unsafe-html:
  fix: Let a template escape it, or wrap it in `HtmlUtils.htmlEscape` or `escapeHTML()`.
  find:
    - calls: [.respondText]
      literal: <markup>
    - calls: [.ok, .body]
      literal: <markup>
      needs: [ResponseEntity, Response]

shield/tls-off:
  fix: Keep the check, and load the private authority into a `KeyStore` for the `TrustManagerFactory`.
  find:
    - cues: [NoopHostnameVerifier, ALLOW_ALL_HOSTNAME_VERIFIER, TrustAllStrategy, InsecureTrustManagerFactory]
      rule:
        kind: simple_identifier
        regex: ^(NoopHostnameVerifier|ALLOW_ALL_HOSTNAME_VERIFIER|TrustAllStrategy|InsecureTrustManagerFactory)$
        not:
          inside: {kind: import_header, stopBy: end}
    - cues: [hostnameVerifier, HostnameVerifier, setHostnameVerifier, setDefaultHostnameVerifier]
      rule:
        kind: lambda_literal
        regex: '->\s*true\s*\}$'
        inside:
          inside:
            inside: {kind: call_expression, has: {nthChild: 1, regex: "[hH]ostnameVerifier$"}}
    - cues: [checkServerTrusted, SSLSession]
      rule:
        kind: simple_identifier
        regex: ^(checkServerTrusted|verify)$
        inside:
          kind: function_declaration
          regex: 'checkServerTrusted\s*\(|verify\s*\([^()]*SSLSession'
          has: {kind: function_body, only: =|Unit|true|return true}

shield/swallowed-error:
  fix: Catch only the exception that you expect, or log this one and throw it again.
  terms:
    empty: null|false|Unit|0L?|0\.0|""|empty(List|Set|Map)\(\)|(list|set|map)Of\(\)|BigDecimal\.ZERO
  find:
    - cues: [catch]
      name: "`catch`"
      handler: true
      rule:
        kind: catch_block
        has: {kind: user_type, regex: '(^|\.)(Exception|Throwable|RuntimeException)$'}
        not:
          any:
            - has: {kind: statements, regex: ^false$}  # the `try` answers a yes-or-no question
            - inside: {kind: function_declaration, has: {kind: simple_identifier, regex: OrNull$}, stopBy: end}
            - has: {kind: statements, not: {only: 'continue|return(@\w+)?|(return(@\w+)? |[\w.]+ = )?(<empty>)'}}
            - inside: {has: {kind: statements, regex: '^[\w.?]+\.close\(\)$'}}
            # `try { … } catch (e: Exception) { null } ?: fallback`
            - inside: {inside: {kind: elvis_expression}}
    - cues: [runCatching]
      name: "`runCatching`"
      clause: true
      rule:
        kind: call_expression
        has: {nthChild: 1, regex: '^(kotlin\.)?runCatching$'}
        inside: {kind: statements}
        precedes: {regex: '^[^/]', stopBy: end}  # a block's last statement may be its value
        not:
          any:
            - regex: '\breturn\b|\.(close|cancel|delete|release|shutdown|disconnect|stop|unregister|destroy)\w*\('
            - inside: {any: [{kind: catch_block}, {kind: finally_block}], stopBy: end}

shield/suppression:
  fix: 'Mend what it reports, or name the one warning: `@Suppress("UNCHECKED_CAST")`.'
  directive_cues: [ktlint, nosonar]
  directives:
    - 'ktlint-disable(?=\s*(?:$|\*/))'
    - 'NOSONAR\b'
  find:
    - cues: [Suppress, SuppressWarnings, SuppressLint]
      rule:
        kind: annotation, file_annotation
        regex: '^@(file:)?Suppress(Warnings|Lint)?\([^()]*"(all|ALL|All|warnings|ktlint|detekt[:.]all)"'

shield/debug-leftover:
  fix: Remove it. If the output should stay, use the project's logger.
  find:
    - calls: [Thread.dumpStack, Debug.waitForDebugger]
    - cues: [DEBUG, DBG, HERE, XXX]
      rule:
        kind: call_expression
        regex: '^(System\.(out|err)\.)?print(ln)?\(<debug-text>'
        not:
          inside: {kind: if_expression, has: {field: condition, regex: <debug-flag>}, stopBy: end}

tests/special-cased:
  runner_signs:
    - '\.(?:startsWith|contains|forName|equals)\("(?:(?:org\.)?(?:junit|testng)|io\.kotest|kotlin\.test)'
    - '\bgetProperty\("(?:surefire\.|org\.gradle\.test)'
    - '\b(?:class|method)Name\s*\.(?:endsWith|startsWith|contains)\("[Tt]est'
  mode_signs:
    - '\b(?:getProperty|getBoolean|getenv)\("(?i:(?:is|unit|under)[._]?test|testing|test[._]?mode)"'
  exits: '\b(?:exitProcess|System\.exit|getRuntime\(\)\.(?:halt|exit))\(0\)'
  functions: [function_declaration, secondary_constructor, anonymous_function, lambda_literal, getter, setter]
  loaded_by: name
  equality: equals
  choices:
    if_expression: {condition: $condition, result: $consequence}
    when_entry: {case: $:when_condition, result: $-1}
