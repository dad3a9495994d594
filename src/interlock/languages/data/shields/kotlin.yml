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
            - has: {kind: statements, not: {only: 'continue|return(@\w+)?|(return(@\w+)? |[\w.]+ = )?(<empty>)'}}
            - inside: {has: {kind: statements, regex: '^[\w.?]+\.close\(\)$'}}
            # `try { … } catch (e: Exception) { null } ?: fallback`
            - inside: {inside: {kind: elvis_expression}}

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
