title: JavaScript and TypeScript
# The TSX grammar reads plain JavaScript too, so the whole family has one set of node kinds.
endings: {.ts: typescript, .mts: typescript, .cts: typescript, .tsx: tsx, .js: tsx, .jsx: tsx, .mjs: tsx, .cjs: tsx}
extension: javascript
comments: [comment]
strings: [string]
may_be_empty: [program, '!']  # TypeScript's grammar makes up a `!` for a tagged template with type arguments

custom_shields:
  endings: {.js: javascript, .jsx: javascript, .mjs: javascript, .cjs: javascript}

syntax:
  lexer: javascript
  impossible: [missing_operand]
  not_code: '<\?xml'  # Qt's translations end in `.ts` too

paths:
  collected: '[.\-_/](test|spec|cy|test-d)\.\w+$|/(__tests__|test)/|/e2e/.*\.e2e\.\w+$'
  test_start: '(?:it|test)(?:\.\w+)*\(\s*["''`]([^"''`\n]+)'

definitions:
  kinds:
    function_declaration: function
    generator_function_declaration: function
    function_expression: function
    generator_function: function
    arrow_function: function
    method_definition: function
    class_declaration: class
    class: class
    abstract_class_declaration: class
    interface_declaration: type
    type_alias_declaration: type
    enum_declaration: type
    internal_module: module
  name: '$^:variable_declarator:public_field_definition/name|^:pair/key|^:assignment_expression/left|name ~ [^.]*$'
  parameters: $parameter|parameters/*
  parameter:
    name: '$pattern|self ~ [^.].*'
    type: '$type ~ [^: ].*'
    optional: $value|self:optional_parameter
    rest: $pattern:rest_pattern
  returns: '$return_type ~ [^: ].*'
  async: $:async
  constructor: constructor
  fields:
    - {kind: public_field_definition property_signature variable_declarator enum_assignment}

branches:
  kinds: [if_statement, for_statement, for_in_statement, while_statement, do_statement, catch_clause, switch_case]
  words: '(?:if|for|while|catch|case)\b'

imports:
  resolver: javascript
  statements:
    - {kind: import_statement, from: $source, each: $:import_clause/:identifier, name: default, alias: $self}
    - {kind: import_statement, each: $:import_require_clause, module: $source, alias: $0}
    - kind: import_statement export_statement
      where: $source
      from: $source
      each: $:import_clause/:named_imports/*|:export_clause/*
      name: $name
      alias: $alias|name
    - kind: import_statement export_statement
      from: $source
      each: $:import_clause/:namespace_import|:namespace_export
      alias: '$self ~ \S+$'
    - {kind: export_statement, where: {$self: 'export\s*(type\s*)?\*\s*from\b.*'}, from: $source, name: '*'}
    - {kind: import_statement export_statement, where: $source, from: $source}
    - rule: &require {kind: call_expression, has: {field: function, regex: '^(require|import)$'}}
      where: &literal {$arguments/0:string:template_string: '(?!.*\$\{).*'}
      from: $arguments/0
      each: $^:variable_declarator/name:object_pattern/*|^:await_expression/^:variable_declarator/name:object_pattern/*
      name: $key|left|self
      alias: $value|key|left|self
    - rule: *require
      where: *literal
      from: $arguments/0
      alias: $^:variable_declarator/name|^:await_expression/^:variable_declarator/name

# Jest, Vitest, Mocha, node:test and Playwright
outline:
  - {is: enter, kind: expression_statement await_expression export_statement lexical_declaration variable_declaration}
  - {is: helper, kind: function_declaration}
  - {is: ignore, kind: variable_declarator, where: {$value: '(require|await import)\(.*'}}
  - {is: helper, kind: variable_declarator, value: $value}
  - {is: ignore, kind: assignment_expression, where: {$right: '(require|await import)\(.*'}}
  - {is: helper, kind: assignment_expression, name: '$left ~ (?:.*exports\.)?(.*)', value: $right}
  - is: before
    kind: call_expression
    where: {$function: '([\w.\s]+\.)?(beforeEach|beforeAll|before)'}
    value: &callback_or_first $arguments/:arrow_function:function_expression:generator_function|arguments/0
  - is: after
    kind: call_expression
    where: {$function: '([\w.\s]+\.)?(afterEach|afterAll|after)'}
    value: *callback_or_first
  - is: suite
    kind: call_expression
    where:
      $function: '(\w+\s*\.\s*)?(describe|context|suite|xdescribe|fdescribe|xcontext)\b.*'
      $arguments/:arrow_function:function_expression:generator_function: true
    name: &title $arguments/0!arrow_function!function_expression!generator_function
    marks: &marks [$function, $arguments/1..:object]
    parameters: $arguments/*/parameter|arguments/*/parameters/*
    body: $arguments/*/body:statement_block/*|arguments/:arrow_function/body
  - is: test
    kind: call_expression
    where:
      $function: '(Deno\.)?(it|test|specify|xit|xtest|fit|xspecify)\b.*'
      $arguments/1..:arrow_function:function_expression:generator_function:identifier:call_expression: true
    unless: {$function: '[\w.\s]*\b(step|use|extend|configure|setTimeout|slow|info)\b.*'}
    name: *title
    marks: *marks
    function: (first $arguments/1..:arrow_function:function_expression:generator_function $arguments/-1())
  - is: test  # a project's own test function
    kind: call_expression
    where:
      $function: '((it|test)[A-Z]|\w+Test\b).*'
      $arguments/0:string: true
      $arguments/:arrow_function:function_expression:generator_function: true
    name: *title
    marks: *marks
    function: $arguments/:arrow_function:function_expression:generator_function
  - {is: before, kind: call_expression, where: {$function: '([\w.\s]+\.)?(mock|doMock|skip|fixme)'}}
  - is: extension
    kind: call_expression
    unless: &declares_tests {$self: '.*?\b[xf]?(it|test|describe|specify)\b[.(].*'}
  - {is: ignore, unless: *declares_tests}
  # What is left declares tests in a loop, under a condition or in some other callback.
  - {is: suite, kind: for_in_statement, marks: $right, runs: (cases $left $right $TEST), body: $body}
  - is: suite
    kind: call_expression
    where: {$function/property: 'forEach|map'}
    marks: $function
    runs: (cases $arguments/*/parameter|arguments/*/parameters/0/pattern $function/object $TEST)
    body: $*
  - is: suite
    kind: if_statement
    unless: $alternative
    marks: $condition/0
    runs: (block (skip (not $condition)) $TEST)
    body: $consequence
  - {is: suite, name: '', body: $*}

focus: '[\w.\s]*?\b(only|fit|fdescribe)\b|\{[^{}]*\bonly: *true'

marks:
  skip|ignore|todo|fixme|fail|fails|failing|xit|xtest|xspecify|xdescribe|xcontext: (skip true)
  skipIf($C): (skip $C)
  runIf($C): (skip (not $C))
  options(skip|ignore|todo|fails=$C): (skip $C)
  each($ROWS): (spread $ROWS)
  for($ROWS): (cases $PARAMETERS $ROWS $TEST)

assertions:
  fails: fail expect.unreachable
  skips: skip fixme t.todo test.fail
  openers: expect expectTypeOf soft poll
  response_checks: expect
  namespaces: assert t
  subtests: it test
  mocks: mock doMock mockReturnValue mockResolvedValue mockImplementation mockReturnValueOnce returns
  promises: >-
    resolves rejects eventually then toHaveText toContainText toBeVisible toBeHidden toHaveURL toHaveTitle toHaveCount
    toHaveValue toHaveAttribute toBeChecked toBeEnabled toBeDisabled toHaveClass waitFor setTimeout setImmediate

self: [this, self, super]

terms:
  true false null undefined: (constant)
  number: (number)
  string: (string)
  template_string:
    - {where: $:template_substitution, term: (template $$$*)}
    - (string)
  string_fragment escape_sequence: (content)
  regex: (other:regex (text $pattern))
  jsx_text: (words)
  array array_pattern: (list $$$*)
  object object_pattern: (map $$$*)
  pair pair_pattern: (pair (first $key:computed_property_name/0 (text $key)) $value)
  shorthand_property_identifier shorthand_property_identifier_pattern: (pair (text) (name))
  object_assignment_pattern: (pair (text $left) (name $left))
  method_definition: (pair (first $name:computed_property_name/0 (text $name)) (function [$$$parameters/*] $body))
  member_expression: $object.$property
  subscript_expression: (item $object $index)
  await_expression: (await $$$*)
  binary_expression: (operation)
  unary_expression:
    - {where: {$operator: void}, term: $argument}
    - (operation)
  parenthesized_expression as_expression satisfies_expression non_null_expression template_substitution: $0
  arrow_function function_expression generator_function: (function [$$$parameter|parameters/*] (body $body))
  function_declaration: (bind $name (function [$$$parameters/*] $body))
  required_parameter optional_parameter: (pair $pattern $value)
  rest_pattern: (rest $0)
  empty_statement interface_declaration: ()
  statement_block lexical_declaration variable_declaration else_clause finally_clause: (block $$$*)
  expression_statement:
    - {where: {$0:binary_expression/operator: '&&'}, term: (if $0/left $0/right ())}
    - {where: {$0:binary_expression/operator: '\|\|'}, term: (if $0/left () $0/right)}
    - $0
  variable_declarator:
    - {where: $type, term: (bind:typed $name (first $value null))}
    - (bind $name (first $value null))
  assignment_expression: (bind $left $right)
  throw_statement: (throw $$$*)
  return_statement: (return $$$*)
  break_statement: (break $$$*)
  continue_statement: (continue $$$*)
  if_statement: (if $condition $consequence $alternative)
  switch_statement: (switch $value $$$body/*)
  switch_case switch_default: (pair $value (block $$$body!break_statement))
  for_in_statement: (each $left $right $body)
  for_statement while_statement do_statement: (loop $body)
  try_statement: (block (try $body () $$$handler) $finalizer)
  catch_clause: (catch () $parameter $body)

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
    idle: return|return (<empty>|<success>)|[\w.]+ = (\[\]|\{\})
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
            - regex: ^(<empty>|<success>)$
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

# Which files, options and variables decide what the test runners run. docs/test-config.md describes the keys.

test_config_files:
  - format: javascript
    names: >-
      package.json deno.json bunfig.toml jest.* vitest.* vite.config.* playwright.* .mocharc* .nycrc* .c8rc*
      ava.config.*
    variants: '(?:jest|vitest|vite|playwright)\.(?!config\.\w+$|.*(?i:setup|teardown))'

test_config:
  test_files: '(?:[._-](?:test|spec)|(?:^|/)(?:tests?|__tests__|spec|e2e)/.*|(?:^|/)test)\.[cm]?[jt]sx?$'
  other_commands: 'eslint|prettier|tsc|node -[ecp]'
  runners:
    jest:
      manifest: package.json
      command: '(?:node (?:\S+ )*?\S*/)?jest(?:\.js)?|(?:react-scripts|craco) test'
      operands: only_regex
      flags: --coverage --ci --verbose --silent --run --runInBand -i --bail --exit --recursive --no-cache
      options:
        only_path: roots --roots testMatch --testMatch
        only_regex: testRegex --testRegex --testPathPattern --testPathPatterns
        except_regex: >-
          testPathIgnorePatterns modulePathIgnorePatterns --testPathIgnorePatterns --modulePathIgnorePatterns
        only_names: testNamePattern -t --testNamePattern
        shard: --shard
        changed_switch: -o --onlyChanged --lastCommit onlyChanged
        off_switch: -u --updateSnapshot
        idle_switch: --listTests --showConfig --version
        exit_status: testFailureExitCode --testFailureExitCode
        floor: coverageThreshold.*
        unmeasured: coveragePathIgnorePatterns
        lenient_switch: passWithNoTests --passWithNoTests
        other_settings: -c --config --selectProjects --projects projects rootDir
    vitest:
      manifest: package.json
      command: 'vitest(?! bench| list| typecheck)(?: run| watch)?'
      operands: only_substring
      flags: --coverage --ci --verbose --silent --run --runInBand -i --bail --exit --recursive --no-cache
      options:
        only_path: test.dir --dir test.include
        except_glob: test.exclude --exclude
        only_names: test.testNamePattern -t --testNamePattern
        shard: --shard
        changed_switch: --changed test.changed
        off_switch: -u --update test.update
        floor: >-
          test.coverage.thresholds.* test.coverage.lines test.coverage.branches test.coverage.functions
          test.coverage.statements --coverage.thresholds.*
        unmeasured: test.coverage.exclude
        retries: test.retry --retry
        lenient_switch: '*passWithNoTests *dangerouslyIgnoreUnhandledErrors test.allowOnly'
        other_settings: -c --config --project -r --root root test.root test.projects test.workspace
    mocha:
      manifest: package.json
      command: '(?:_|ts-)?mocha|ava|tap|jasmine'
      operands: only_path
      flags: --coverage --ci --verbose --silent --run --runInBand -i --bail --exit --recursive --no-cache
      options:
        only_path: spec --spec files
        except_glob: ignore exclude --ignore --exclude
        only_names: grep fgrep -g --grep -f --fgrep -m --match
        off_switch: '*pass-on-failing-test-suite'
        idle_switch: dry-run --dry-run
        retries: retries --retries
        other_settings: --config
        value: -r --require --file --opts
    playwright:
      manifest: package.json
      command: 'playwright test'
      operands: only_regex
      options:
        only_path: testDir
        only_anywhere: testMatch
        except_glob: testIgnore
        only_names: grep -g --grep
        except_names: grepInvert --grep-invert
        shard: --shard
        off_switch: -u --update-snapshots ignoreSnapshots --ignore-snapshots
        idle_switch: --list
        retries: retries --retries
        lenient_switch: --pass-with-no-tests
        other_settings: -c --config
    node:
      command: '(?:node|tsx)(?= (?:\S+ )*--test(?: |$))|(?:bun|deno) test'
      operands: only_path
      flags: --test
      options:
        only_names: --test-name-pattern --filter
        except_names: --test-skip-pattern
        except_path: --ignore
        off_switch: --test-update-snapshots
        idle_switch: --test-only
        floor: --test-coverage-lines --test-coverage-branches --test-coverage-functions test.coverageThreshold*
        unmeasured: test.coveragePathIgnorePatterns --test-coverage-exclude
        value: -r --require --import --loader --preload
    nyc:
      manifest: package.json
      options:
        floor: lines branches functions statements --lines --branches --functions --statements
