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
