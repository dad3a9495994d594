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
    object_creation_expression: {callee: $0, arguments: $arguments}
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

shield/shell-injection:
  fix: "Pass a list, with no shell: `new Process(['git', 'checkout', $branch])`. Or use `escapeshellarg`."
  find:
    - calls: [exec, shell_exec, system, passthru, popen, Process.fromShellCommandline]
    - calls: [proc_open]
      unless: '^\\?proc_open\(\s*\['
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
