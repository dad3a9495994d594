title: Java
endings: {.java: java}
comments: [line_comment, block_comment]
strings: [string_literal]
may_be_empty: [program]

custom_shields:
  frames: ["class C { void f() {\nCODE;\n} }", "class C {\nCODE\n}"]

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
  catches_failure: AssertionError AssertionFailedError ComparisonFailure MultipleFailuresError Error Throwable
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

flow:
  numbers: [decimal_integer_literal]
  constants: ["true", "false", throw_statement, unary_expression]
  strings: [string_literal]
  operations: [binary_expression]
  sequences: [array_initializer, array_creation_expression]
  made_of:
    expression_statement: $*
    parenthesized_expression: $*
    switch_block: $*
    array_creation_expression: $value
    cast_expression: $value
    array_access: $array
    ternary_expression: [$consequence, $alternative]
    switch_expression: $body
    switch_rule: $-1
  calls:
    method_invocation: {callee: $name, receiver: $object, arguments: $arguments}
    object_creation_expression: {callee: $type, arguments: $arguments}
  members:
    field_access: {object: $object, name: $field}
  assignments:
    variable_declarator: {name: $name, value: $value, type: $^/type}
    assignment_expression: {name: $left, value: $right}
    enhanced_for_statement: {name: $name, value: $value, type: $type}
    resource: {name: $name, value: $value, type: $type}
  declarations:
    formal_parameter: {name: $name, type: $type}
    method_declaration: {name: $name, type: $type}
  plain_type: 'int|long|short|byte|double|float|boolean|Integer|Long|Double|Boolean|BigDecimal|UUID|LocalDate\w*'

shield/placeholder:
  fails: 'throw new (?:UnsupportedOperation|NotImplemented|.*<unwritten>)'
  failing_kinds: [throw_statement]

shield/boundary:
  inline_imports:
    kind: scoped_type_identifier, field_access
    regex: '^([a-z][a-z0-9_]*\.){2,}[A-Z][[:word:]]*$'

shield/float-money:
  fix: Use `BigDecimal`, or whole cents in a `long`.
  float_type: '^(?!.*Function).*\b(?:[dD]ouble|[fF]loat)\b'
  float_value: '^(?:Double\.parseDouble|Float\.parseFloat)\([^()]*\)$'

shield/sql-injection:
  fix: "Bind it: a `PreparedStatement` with `?` and `setString`. Take a table or column name from a fixed list."
  find:
    - calls: [
        .execute, .executeQuery, .executeUpdate, .executeLargeUpdate, .addBatch, .prepareStatement, .prepareCall,
        .createQuery, .createNativeQuery, .createSQLQuery, .query, .queryForObject, .queryForList, .queryForMap,
        .queryForRowSet, .update, .batchUpdate, .rawQuery, .execSQL, .sql,
      ]
      literal: <sql>
      needs: [<sql-words>]

shield/shell-injection:
  fix: 'Start the program itself, one argument a string: `new ProcessBuilder("git", "checkout", branch)`.'
  find:
    - calls: [.exec]
      unless: 'new String\s*\['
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
  fix: Let a template escape it, or wrap it in `HtmlUtils.htmlEscape` or `Encode.forHtml`.
  find:
    - calls: [.print, .println, .write]
      unless: '^System\.'
      literal: <markup>
      needs: [getWriter]
    - calls: [.ok, .body]
      literal: <markup>
      needs: [ResponseEntity, Response]

shield/tls-off:
  fix: Keep the check, and load the private authority into a `KeyStore` for the `TrustManagerFactory`.
  find:
    - cues: [
        NoopHostnameVerifier, ALLOW_ALL_HOSTNAME_VERIFIER, AllowAllHostnameVerifier, TrustAllStrategy,
        InsecureTrustManagerFactory,
      ]
      rule:
        kind: identifier, type_identifier
        regex: ^((Noop|AllowAll)HostnameVerifier|ALLOW_ALL_HOSTNAME_VERIFIER|TrustAllStrategy|InsecureTrustManagerFactory)$
        not:
          inside: {kind: import_declaration, stopBy: end}
    - cues: [
        setHostnameVerifier, setDefaultHostnameVerifier, hostnameVerifier, setSSLHostnameVerifier, loadTrustMaterial,
        HostnameVerifier, TrustStrategy,
      ]
      rule:
        kind: lambda_expression
        regex: '->\s*(true|\{\s*return true;\s*\})$'
        inside:
          inside:
            any:
              - kind: method_invocation
                has: {field: name, regex: '^(set(Default|SSL)?HostnameVerifier|hostnameVerifier|loadTrustMaterial)$'}
              - has: {kind: type_identifier, regex: ^(HostnameVerifier|TrustStrategy)$}
    - cues: [checkServerTrusted, SSLSession]
      rule:
        kind: identifier
        inside:
          kind: method_declaration
          field: name
          regex: 'checkServerTrusted\s*\(|verify\s*\([^()]*SSLSession'
          has: {field: body, only: return|return true}

shield/swallowed-error:
  fix: Catch only the exception that you expect, or log this one and throw it again.
  terms:
    empty: null|false|0L?|0\.0|""|BigDecimal\.ZERO|<empty-collection>
    empty-collection: (List|Set|Map)\.of\(\)|(Collections|Optional|Stream)\.empty\w*\(\)|new \w+(<[^()]*>\(\)|\[0\])
  find:
    - cues: [catch]
      name: "`catch`"
      handler: true
      rule:
        kind: catch_clause
        all:
          - has:
              kind: catch_formal_parameter
              regex: (^|[ .|])(Exception|Throwable|RuntimeException|Error|(IO|SQL)Exception)( |$)
          - has: {field: body, only: 'continue|return|(return |[\w.]+ = )(<empty>)'}
        not:
          follows: {regex: '^\{\s*[\w.]+\.close\(\);\s*\}$'}

shield/suppression:
  fix: 'Mend what it reports, or name the one warning: `@SuppressWarnings("unchecked")`.'
  directive_cues: [nosonar, nopmd, ":off"]
  directives:
    - 'NOSONAR\b'
    - 'NOPMD\b(?![\s-]*\w)'
    - 'CHECKSTYLE:OFF\b(?![\s:]*\w)'
  find:
    - cues: [SuppressWarnings]
      rule: {kind: annotation, regex: '^@[a-z.]*SuppressWarnings\([^()]*"(all|ALL|PMD|checkstyle:all)"'}

shield/debug-leftover:
  fix: Remove it. If the output should stay, use the project's logger.
  find:
    - calls: [Thread.dumpStack]
    - cues: [DEBUG, DBG, HERE, XXX]
      rule:
        kind: method_invocation
        regex: '^System\.(out|err)\.print(ln|f)?\(<debug-text>'
        not:
          inside: {kind: if_statement, has: {field: condition, regex: <debug-flag>}, stopBy: end}

tests/special-cased:
  runner_signs:
    - '\.(?:startsWith|contains|forName|equals)\("(?:org\.)?(?:junit|testng|apache\.maven\.surefire)'
    - '\bgetProperty\("(?:surefire\.|org\.gradle\.test)'
    - '\bget(?:Class|Method)Name\(\)\s*\.(?:endsWith|startsWith|contains)\("[Tt]est'
  mode_signs:
    - '\b(?:getProperty|getBoolean|getenv)\("(?i:(?:is|unit|under)[._]?test|testing|test[._]?mode)"'
  exits: '\b(?:System\.exit|getRuntime\(\)\.(?:halt|exit))\(0\)'
  functions: [method_declaration, constructor_declaration, lambda_expression]
  loaded_by: name
  equality: equals
  choices:
    if_statement: {condition: $condition, result: $consequence}
    ternary_expression: {condition: $condition, result: $consequence}
    switch_rule: {case: $0, result: $1}
    switch_block_statement_group: {case: $0, result: $1}

# Which files, options and variables decide what the test runners run. docs/test-config.md describes the keys.

test_config_files:
  - {format: maven, names: pom.xml testng.xml}
  - {format: arguments, runner: maven, names: maven.config}
  - {format: gradle, names: build.gradle build.gradle.kts}
  - format: gradle
    names: '*.gradle *.gradle.kts *Plugin.kt'
    plugin_directories: '/(?:buildSrc|build-logic)/(?:.*/)?src/main/'
    words: test Test

test_config:
  test_files: '(?:^|/)(?:Test\w*|\w+(?:Tests?|TestCase))\.(?:java|kt)$|Spec\.kt$'
  shared_with: kotlin
  other_commands: 'mvnw?|gradlew?(?: (?:-\S+|clean|assemble|compile\w*|classes|jar))*$'
  runners:
    maven:
      floors_may_be_ratios: true
      command: 'mvnw?(?:\.cmd)?(?= (?:\S+ )*(?:test|verify|package|install|deploy|integration-test)(?: |$))'
      variables: MAVEN_ARGS
      respell: {'^-D': ''}
      options:
        off_switch: testFailureIgnore maven.test.failure.ignore --fail-never -fn
        idle_switch: skip skipTests skipExec maven.test.skip maven.test.skip.exec
        only_classes: test includes
        except_classes: excludes surefire.excludes
        only_tags: groups includeTags
        except_tags: excludedGroups excludeTags
        only_package: -pl --projects
        retries: rerunFailingTestsCount surefire.rerunFailingTestsCount
    gradle:
      floors_may_be_ratios: true
      command: 'gradlew?(?:\.bat)?(?= (?:(?!-x )\S+ |-x \S+ )*\S*(?:[tT]est|allTests|check|build)(?: |$))'
      respell: {'^-D': ''}
      options:
        only_classes: --tests include setIncludes includeTestsMatching kotest.filter.specs
        except_classes: exclude excludes setExcludes
        except_tests: excludeTestsMatching
        only_tags: includeTags includeCategories includeGroups kotest.tags
        except_tags: excludeTags excludeCategories excludeGroups
        except_task: -x --exclude-task
        off_switch: ignoreFailures setIgnoreFailures
        idle_switch: -m --dry-run --test-dry-run dryRun
        on_switch: enabled isEnabled setEnabled onlyIf
        retries: maxRetries
