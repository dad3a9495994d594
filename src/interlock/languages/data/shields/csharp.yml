flow:
  numbers: [integer_literal, real_literal]
  constants: [predefined_type, prefix_unary_expression, throw_expression, typeof_expression]
  strings: [string_literal, verbatim_string_literal, raw_string_literal, interpolated_string_expression]
  holes: {interpolation: $1}
  operations: [binary_expression]
  sequences: [initializer_expression, collection_expression, collection_element, expression_element]
  made_of:
    await_expression: $*
    parenthesized_expression: $*
    postfix_unary_expression: $*
    array_creation_expression: $:initializer_expression
    implicit_array_creation_expression: $:initializer_expression
    cast_expression: $value
    element_access_expression: $expression
    conditional_expression: [$consequence, $alternative]
    switch_expression: $:switch_expression_arm/-1
  calls:
    invocation_expression: {callee: $function, arguments: $arguments}
    object_creation_expression: {callee: $type, arguments: $arguments}
  arguments:
    argument: {name: $name, value: $-1}
  members:
    member_access_expression: {object: $expression, name: $name}
    conditional_access_expression: {object: $condition, name: $:member_binding_expression/name}
  assignments:
    variable_declarator: {name: $name, value: $1, type: $^/type}
    assignment_expression: {name: $left, value: $right}
    foreach_statement: {name: $left, value: $right, type: $type}
  declarations:
    parameter: {name: $name, type: $type}
    property_declaration: {name: $name, type: $type}
    method_declaration: {name: $name, type: $returns}
  plain_type: '(?:u?int|u?long|short|byte|double|float|decimal|bool|Guid|Date(?:Time\w*|Only))\??'
  # Numbers, ids, encoded text, and a row of parameter names.
  safe: '^(?:nameof|(?:int|long|Guid)\.Parse|Convert\.ToInt\d+)\(|\.(?:\w*Id|Count)$|Encoder?\b.*\)$|\.Select\(.*=> \$?"[@?]'
  passes_text: readall(?:text|bytes)|openread|memorystream|frombase64string
  blocks: [block, arrow_expression_clause]

shield/placeholder:
  fails: 'throw new (?:System\.)?(?:NotImplemented|NotSupported|.*<unwritten>)'
  failing_kinds: [throw_statement, throw_expression]
  idle: '(?:return )?(?:default!?|null!|0m|string\.Empty|new\(\)|new List<.*>\(\)|Task\.CompletedTask);?'

shield/float-money:
  fix: Use `decimal`, or whole cents in a `long`.
  float_type: '^(?!.*(?:Func|Action)<).*\b(?:[dD]ouble|float|Single)\b'
  float_value: '^(?:(?:double|float)\.Parse|Convert\.To(?:Double|Single))\([^()]*\)$'

shield/sql-injection:
  fix: 'Bind it: `@id` with `Parameters.AddWithValue`, or `FromSql($"…")`. Take a table or column name from a fixed list.'
  find:
    - calls: [
        .FromSqlRaw, .SqlQueryRaw, .ExecuteSqlRaw, .ExecuteSqlRawAsync, .SqlCommand, .SqliteCommand, .NpgsqlCommand,
        .MySqlCommand, .SqlDataAdapter, .Query, .QueryAsync, .QueryFirst, .QueryFirstAsync, .QueryFirstOrDefault,
        .QueryFirstOrDefaultAsync, .QuerySingle, .QuerySingleAsync, .QuerySingleOrDefault, .QuerySingleOrDefaultAsync,
        .Execute, .ExecuteAsync, .ExecuteScalar, .ExecuteScalarAsync,
      ]
      keywords: [sql, cmdText]
      literal: <sql>
      needs: [<sql-words>]
    - cues: [CommandText]
      name: "`CommandText`"
      literal: <sql>
      rule:
        kind: assignment_expression
        all:
          - has: {field: left, regex: '(^|\.)CommandText$'}
          - has: {field: right, pattern: $VALUE}

shield/shell-injection:
  fix: Start the program itself, with no shell, and add each argument to `ArgumentList`.
  find:
    - calls: [Process.Start, .ProcessStartInfo]
      argument: 1
      when: '(?i)\(\s*"(?:[^"]*[/\\])?(?:(?:ba|z|pw)?sh|cmd|powershell)(?:\.exe)?"'
      literal: '^\W*(?:-c|/[cCkK]|-Command) '
    - cues: [Arguments]
      needs: [bash, sh, cmd, powershell, pwsh]
      name: "`Arguments`"
      literal: '^\W*(?:-c|/[cCkK]|-Command) '
      rule:
        kind: assignment_expression
        all:
          - has: {field: left, regex: '(^|\.)Arguments$'}
          - has: {field: right, pattern: $VALUE}
        inside: {regex: '(?i)["/\\]((ba|z|pw)?sh|cmd|powershell)(\.exe)?"', stopBy: {kind: block}}

shield/unsafe-eval:
  fix: Read it as data with `JsonSerializer`, into a known type, or look the action up in a dictionary.
  find:
    - calls: [CSharpScript.EvaluateAsync, CSharpScript.RunAsync, CSharpScript.Create]
    - calls: [.Deserialize]
      when: '(?i)^(?:\w*formatter\b|bf\b|new \w+Formatter)'
      needs: [BinaryFormatter, SoapFormatter, LosFormatter]

shield/unsafe-html:
  fix: Let Razor escape it, or wrap it in `HtmlEncoder.Default.Encode`.
  find:
    - calls: [Html.Raw, .HtmlString, .MarkupString]
    - calls: [.Content, Response.Write, Response.WriteAsync]
      literal: <markup>

shield/tls-off:
  fix: Keep the check, and trust the private authority with `X509ChainPolicy.CustomTrustStore`.
  find:
    - cues: [DangerousAcceptAnyServerCertificateValidator]
      rule: {kind: identifier, regex: ^DangerousAcceptAnyServerCertificateValidator$}
    - cues: [
        ServerCertificateCustomValidationCallback, ServerCertificateValidationCallback,
        RemoteCertificateValidationCallback,
      ]
      rule:
        kind: assignment_expression
        all:
          - has: {field: left, regex: Certificate(Custom)?ValidationCallback$}
          - has: {field: right, regex: '^(delegate)?[^=>{]*(=>\s*true|(=>)?\s*\{\s*return true;\s*\})$'}

shield/swallowed-error:
  fix: Catch only the exception that you expect, or log this one and throw it again.
  terms:
    empty: null!?|default!?|false|0[mL]?|0\.0|""|[sS]tring\.Empty|<empty-collection>
    empty-collection: \[\]|new\(\)|new (List|Dictionary|HashSet)<[^()]*>\(\)|(Array|Enumerable)\.Empty<[^()]*>\(\)
  find:
    - cues: [catch]
      name: "`catch`"
      handler: true
      rule:
        kind: catch_clause
        regex: '^catch\s*(\(\s*(System\.)?(System)?Exception( \w+)?\s*\)\s*)?(//.*\s*)?\{'
        has: {field: body, only: 'continue|return|(return |[\w.]+ = )(<empty>)'}
        not:
          follows: {regex: '^\{\s*[\w.?]+\.(Close|Dispose)\(\);\s*\}$'}

shield/suppression:
  fix: "Mend what it reports, or name the one warning: `#pragma warning disable CS0618`."
  directive_cues: [resharper, nosonar]
  directives:
    - 'ReSharper disable (?:once )?All\b'
    - 'NOSONAR\b'
  find:
    - cues: [pragma]
      rule: {kind: preproc_pragma, regex: '^#\s*pragma\s+warning\s+disable\s*(//.*\s*)?$'}

shield/debug-leftover:
  fix: Remove it. If the output should stay, use `ILogger`.
  find:
    - calls: [Debugger.Break, Debugger.Launch]
    - cues: [DEBUG, DBG, HERE, XXX]
      rule:
        kind: invocation_expression
        regex: '^(System\.)?Console\.(Error\.)?Write(Line)?\(<debug-text>'
        not:
          inside: {kind: "if_statement, preproc_if", has: {field: condition, regex: <debug-flag>}, stopBy: end}

tests/special-cased:
  runner_signs:
    - '\.(?:StartsWith|Contains|GetType)\("(?i:xunit|nunit|testhost|Microsoft\.(?:VisualStudio\.)?Test(?:Platform|Tools))'
    - '\b(?:StackTrace|GetMethod\(\)).{0,60}\.(?:Contains|StartsWith|EndsWith)\("\w*Tests?\b'
  mode_signs:
    - '\bIsEnvironment\("Test(?:ing)?"\)'
    - '(?:EnvironmentName|_ENVIRONMENT"\))\s*[=!]=\s*"Test(?:ing)?"'
    - '\bGetEnvironmentVariable\("(?i:(?:is|unit|under)_?test|testing|test_?mode)"'
  exits: '\bEnvironment\.Exit\(0\)'
  functions: [
    method_declaration, constructor_declaration, local_function_statement, accessor_declaration, lambda_expression,
    anonymous_method_expression,
  ]
  equality: Equals
  choices:
    if_statement: {condition: $condition, result: $consequence}
    conditional_expression: {condition: $condition, result: $consequence}
    switch_section: {case: $:constant_pattern, result: $1}
    switch_expression_arm: {case: $:constant_pattern, result: $-1}
