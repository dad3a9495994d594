flow:
  names: [identifier, shorthand_property_identifier]
  numbers: [number]
  constants: [
    "true", "false", "null", undefined, regex, unary_expression, update_expression, arrow_function, function_expression,
  ]
  strings: [string, template_string]
  holes: {template_substitution: $0}
  operations: [binary_expression]
  sequences: [array, spread_element]
  made_of:
    await_expression: $*
    object: $*
    parenthesized_expression: $*
    return_statement: $*
    as_expression: $0
    non_null_expression: $0
    satisfies_expression: $0
    statement_block: $-1
    pair: $value
    subscript_expression: $object
    ternary_expression: [$consequence, $alternative]
  calls:
    call_expression: {callee: $function, arguments: $arguments}
    new_expression: {callee: $constructor, arguments: $arguments}
  members:
    member_expression: {object: $object, name: $property}
  assignments:
    variable_declarator: {name: $name, value: $value}
    assignment_expression: {name: $left, value: $right}
    augmented_assignment_expression: {name: $left, value: $right}
    for_in_statement: {name: $left, value: $right}
    public_field_definition: {name: $name, value: $value, type: $decorator}
  declarations:
    pair: {name: $key, value: $value}
  aliases:
    require(: '(?P<alias>\b\w+)\s*=\s*require\((?P<target>[^()]{1,100}\)\.\w+)\b(?![.(])'
    promisify: '(?P<alias>\b\w+)\s*=\s*(?:\w+\.)?promisify\((?P<target>[^;\n]+)\)'
  blocks: [statement_block]

shield/placeholder:
  fails: 'throw (?:new )?(?:NotImplemented|.*<unwritten>)'
  failing_kinds: [throw_statement]

shield/boundary:
  long_imports: [import_statement]

shield/float-money:
  fix: Keep whole cents in an integer or a `bigint`, or use `Decimal` from decimal.js.
  # `number` is also the only integer, so the evidence is a fraction, a parse or a column's type.
  float_type: \bFloat\b|\.(?:FLOAT|DOUBLE|REAL)\b|["'](?:float|double|real)\b
  float_value: |-
    (?x) ^(?:[\w.]+\ \+\ )?(?:Number\.)?parseFloat\( | ^(?:\{\s*type:\ )?\w+\.(?:FLOAT|DOUBLE|REAL)\b
    | ^(?:real|doublePrecision|double|float)\( | ^(?:Number\(|\+).*\.toFixed\([1-9]\)

shield/sql-injection:
  fix: 'Bind it: `query("… WHERE id = $1", [value])`. Take a table or column name from a fixed list.'
  find:
    - calls: [.query, .execute, .exec, .raw, .unsafe, .prepare, .queryRawUnsafe, .executeRawUnsafe, .executeSql, .runQuery]
      literal: <sql>
      needs: [<sql-words>]
    - calls: [.get, .all, .run, .each, .any, .one, .oneOrNone, .many, .none]
      literal: <sql>
      needs: [SELECT, INSERT, UPDATE, DELETE, DROP, select, insert, sqlite, sqlite3]
    - calls: [.whereRaw, .andWhereRaw, .orWhereRaw, .havingRaw, .joinRaw, .orderByRaw, sql.raw, Prisma.raw]
    - calls: [.where, .andWhere, .orWhere, .having, .literal]
      literal: <sql-condition>

shield/shell-injection:
  fix: 'Pass a list, with no shell: `execFile("git", ["checkout", branch])`.'
  find:
    - calls: [child_process.exec, child_process.execSync, shelljs.exec]
    - calls: &spawn_calls [
        child_process.spawn, child_process.spawnSync, child_process.execFile, child_process.execFileSync, .execa,
      ]
      when: \bshell["']?\s*:\s*(?:true|["'])
      needs: [shell]
    - calls: *spawn_calls
      argument: 1
      when: (?s),\s*[\[\w].*,\s*\{.*\bshell["']?\s*:\s*(?:true|["'])
      needs: [shell]
    - calls: *spawn_calls
      argument: script

shield/unsafe-eval:
  fix: Read it as data with `JSON.parse`, or look the action up in a table of functions.
  find:
    - calls: [eval, window.eval, globalThis.eval, global.eval]
    - {calls: [Function], argument: 0}
    - {calls: [Function], argument: 1}
    - {calls: [Function], argument: 2}
    - {calls: [Function], argument: 3}
    - calls: [vm.runInNewContext, vm.runInThisContext, vm.runInContext, vm.compileFunction, vm.Script]
    - calls: [setTimeout, setInterval, window.setTimeout, window.setInterval]
      when: ^[\w.]+\(\s*["'`]
      literal: '\('

shield/unsafe-html:
  fix: Set `textContent`, or render it as a child. If it must be markup, pass it through `DOMPurify.sanitize`.
  find:
    - cues: [innerHTML, outerHTML, srcdoc]
      name: "`innerHTML`"
      rule:
        kind: assignment_expression, augmented_assignment_expression
        all:
          - has: {field: left, regex: '[.\[].?(innerHTML|outerHTML|srcdoc).?\]?$'}
          - has: {field: right, pattern: $VALUE}
    - cues: [__html]
      name: "`dangerouslySetInnerHTML`"
      rule:
        kind: pair
        all:
          - has: {field: key, regex: '^.?__html.?$'}
          - has: {field: value, pattern: $VALUE}
    - calls: [.insertAdjacentHTML]
      argument: 1
    - calls: [document.write, document.writeln]
    - calls: [.bypassSecurityTrustHtml, .unsafeHTML, .createContextualFragment, .setHTMLUnsafe]
    - calls: [.html]
      when: '^(?:\$|jQuery)'
    - calls: [.append, .prepend]
      when: '^(?:\$|jQuery)'
      literal: <markup>
    - calls: [res.send, res.write, res.end, response.send, response.write, response.end, reply.send]
      literal: <markup>

shield/tls-off:
  fix: "Keep the check, and trust the private authority: the `ca` option, or `NODE_EXTRA_CA_CERTS`."
  find:
    - cues: [rejectUnauthorized, strictSSL, NODE_TLS_REJECT_UNAUTHORIZED, checkServerIdentity]
      rule:
        kind: pair, assignment_expression
        any:
          - regex: ^[^=:{]*(rejectUnauthorized|strictSSL)["'\]]*\s*[:=]\s*false$
          - regex: ^[^=:{]*NODE_TLS_REJECT_UNAUTHORIZED["'\]]*\s*[:=]\s*["'`]?0["'`]?$
          - regex: ^[^=:{]*checkServerIdentity\s*[:=]\s*\([^()]*\)\s*=>\s*(undefined|null|\{\s*\})$

shield/swallowed-error:
  fix: Handle the one error that you expect and throw the rest, or log this one and throw it again.
  terms:
    idle: return|return (<empty>)|[\w.]+ = (\[\]|\{\})
    empty: null|undefined|void 0|false|0|""|''|\[\]|\(?\{\s*\}\)?|new (Map|Set)\(\)
  find:
    - cues: [catch]
      name: "`catch`"
      handler: true
      rule:
        kind: catch_clause
        has: {field: body, only: <idle>}
        # With no typed `catch`, this is how one asks whether text parses.
        not:
          regex: return( null| undefined| false|;)
          follows:
            regex: '^\{\s*(//.*\s*)*(return |\w+ = )?(JSON\.parse|new URL|new RegExp|BigInt)\([^()]*\)[^;(){}]*;?\s*\}$'
    - cues: [catch]
      name: "`.catch`"
      rule:
        kind: arrow_function, function_expression
        has:
          field: body
          any:
            - regex: ^(<empty>)$
            - {kind: statement_block, only: <idle>}
        inside:
          inside: {kind: call_expression, has: {field: function, regex: '\.catch$'}}
        # It asks a yes-or-no question.
        not:
          regex: false$
          inside: {inside: {regex: "=> true"}}

shield/suppression:
  fix: "Mend what it reports, or narrow it: `@ts-expect-error` with a reason, `eslint-disable-next-line rule-name`."
  directive_cues: [ignore, disable, nocheck, nosonar]
  directives:
    - '@ts-(?:ignore|nocheck)\b'
    - '(?:(?:es|ox)lint-disable|tslint:disable|deno-lint-ignore)(?:-next-line|-line|-file)?(?=\s*(?:$|\*/|--))'
    - 'biome-ignore(?:-all)? lint(?=:)'
    - 'NOSONAR\b'

shield/debug-leftover:
  fix: Remove it. If the output should stay, use the project's logger.
  find:
    - cues: [debugger]
      rule: {kind: debugger_statement}
    - calls: [page.pause, cy.pause, cy.debug, screen.debug]
    - cues: [DEBUG, DBG, HERE, XXX]
      rule:
        kind: call_expression
        regex: '^console\.(log|error|warn)\(<debug-text>'
        not:
          inside: {kind: if_statement, has: {field: condition, regex: <debug-flag>}, stopBy: end}

tests/special-cased:
  runner_signs:
    - \benv\??(?:\.|\[["'])(?:JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT|MOCHA_WORKER_ID)\b(?!\s*=[^=])
    - (?:["'](?:JEST_WORKER_ID|VITEST\w*)["'])\s+in\s+process
    - \btypeof\s+(?:global\w*\.)?(?:jest|vi|jasmine|describe|it|expect)\s*[=!]==?
    - \b(?:globalThis|global|window)\)?\.(?:jest|__vitest\w*|jasmine)\b(?!\s*=[^=])
    - \b(?:stack|argv)\b.{0,60}\.(?:includes|match|indexOf)\(["'/].{0,20}(?:jest|mocha|test\b|spec\b)
  mode_signs:
    - \b(?:NODE_ENV|env\.MODE|npm_lifecycle_event)(?:["']\])?\s*[=!]==?\s*["']test["']
    - (?:["']test["'])\s*[=!]==?\s*\S*NODE_ENV
  exits: '\b(?:process|Deno)\.(?:exit|reallyExit)\(0?\)'
  functions: [
    function_declaration, function_expression, arrow_function, method_definition, generator_function,
    generator_function_declaration,
  ]
  always_called: process\.on(?:ce)?\(["'](?:beforeE|e)xit|(?:describe|it|test|(?:before|after)(?:All|Each)?)\(
  equality: asymmetricMatch
  choices:
    if_statement: {condition: $condition, result: $consequence}
    ternary_expression: {condition: $condition, result: $consequence}
    switch_case: {case: $0, result: $1}
    pair: {key: $key, result: $value}
