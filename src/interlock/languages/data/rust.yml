title: Rust
endings: {.rs: rust}
extension: rust
comments: [line_comment, block_comment]
strings: [string_literal, raw_string_literal]
may_be_empty: [source_file, doc_comment, string_content]

custom_shields:
  frames: ["fn f() {\nCODE\n}"]

syntax:
  comments:
    - line_comment
    - '\A(?:#!(?!\s*\[).*\n)?(?:\s*---[\s\S]*?\n---+|(?<=\n))'  # the front matter of a script
  nested_comments: true
  strings:
    - '\b[bc]?r(?P<hashes>#*)"[\s\S]*?"(?P=hashes)'
    - '''(?:[^''\\\n]|\\.[^''\n]{0,9})'''  # any other quote starts a lifetime or a label
    - '"(?:[^"\\]++|\\[\s\S])*+"'
  unclosed: ['(?:\b[bc]?r#*)?"[\s\S]*']
  impossible:
    - '(?:[\w")\]] +(?:[-*/%]|[-+*/=!]?=|&&)|(?<![\w''])[a-z\d]\w* +\+)\s*;'  # a bound may end in `+`
    # A field with no colon.
    - '(?m:^) *(?:pub +)?(?!(?:mut|ref|dyn|impl|box|const|pub|return|break|yield|use|where|become)\b)\w+ +\w+(?:<.*>)?,'
  semicolons: true
  macro: '\b(?:macro_rules!\s*\w+|macro\s+\w+|\w+!)\s*'

paths:
  inline_tests: ['test]', 'test)', 'test(', 'test,']
  inclusion_words: ['mod ', cfg]
  test_start: '#\[[\w:]*test\b[\s\S]{0,300}?\bfn (\w+)'

definitions:
  kinds:
    function_item: function
    function_signature_item: function
    closure_expression: function
    impl_item: class
    trait_item: class
    struct_item: type
    enum_item: type
    union_item: type
    type_item: type
    mod_item: module
  name: '$name|self:impl_item/type ~ ^(?:[^<]*::)?([^<]*)'
  parameters: $parameters/*!attribute_item
  parameter: {name: $pattern|self, type: $type}
  returns: $return_type
  async: $:function_modifiers/:async
  fields:
    - {kind: field_declaration enum_variant const_item static_item}

branches:
  kinds: [if_expression, for_expression, while_expression, loop_expression, match_arm]
  default: '_\s*=>'
  words: '(?:if|for|while|loop)\b|=>'

imports:
  resolver: rust
  separator: '::'
  statements:
    - kind: use_declaration
      each: $**:use_list/*!use_list!scoped_use_list|argument!use_list!scoped_use_list
      path: [$^^:scoped_use_list/path, '$self:use_as_clause/path|self ~ ^(?!self$).*']
      alias: $alias
    - {kind: extern_crate_declaration, module: $name, alias: $alias|name}

# `#[test]` and its async kin, rstest, test-case, and macros that declare tests
outline:
  - is: test
    kind: function_item
    where: {$<:attribute_item: '#\[\s*(\w+::)*(test|rstest|test_case|quickcheck|proptest|\w+_test)\b.*'}
    marks: $<:attribute_item
  - {is: suite, kind: mod_item, marks: $<:attribute_item}
  - {is: mark, kind: inner_attribute_item}
  - {is: extension, kind: function_item const_item static_item impl_item macro_definition macro_invocation}
  - {is: enter, kind: declaration_list expression_statement ERROR}
  - {is: ignore}

marks:
  ignore: (skip true)
  cfg(test): ()
  '~ ^#!?\[cfg.*(?<=cfg)\((any\(\)|false|FALSE|not\(test\))\)': (skip true)
  cfg: (skip (other:cfg (source $MARK)))
  '~ ^#!?\[cfg_attr.*\bignore\b': (skip (other:cfg (source $MARK)))
  should_panic(expected=$MESSAGE): raises(match=$MESSAGE)
  should_panic($MESSAGE): raises(match=$MESSAGE)
  should_panic: raises()
  case|test_case($$$ROW): (row $$$ROW)

assertions:
  fails: panic unreachable
  chain_openers: assert
  catchers: catch_unwind
  is_typed: true

self: [Self]

terms:
  boolean_literal: (constant)
  integer_literal float_literal: (number)
  string_literal raw_string_literal char_literal: (string)
  array_expression tuple_expression tuple_pattern slice_pattern: (list $$$*)
  struct_expression: (map $$$body/*)
  field_initializer: (pair (text $field) $value)
  shorthand_field_initializer: (pair (text) (name))
  scoped_identifier:
    - {where: {$path: '.*[A-Z<].*'}, term: $path.$name}
    - (name $name)
  field_expression: $value.$field
  index_expression:
    - {where: {$-1:range_expression: '(?!.*\.\.=).*'}, term: (item $0 (slice $-1))}
    - (item $0 $-1)
  call_expression: $function($$$arguments/*)
  tuple_struct_pattern: (call $$$*)
  try_expression: $0.unwrap()
  binary_expression unary_expression: (operation)
  expression_statement parenthesized_expression await_expression else_clause async_block unsafe_block: $0
  generic_function generic_type type_cast_expression: $0
  reference_expression reference_pattern mut_pattern: $-1
  closure_expression: (function [$$$parameters/*] (result $body))
  function_item:
    - where: $return_type
      term: (bind $name (function [$$$parameters/*!attribute_item!self_parameter] (result $body)))
    - (bind $name (function [$$$parameters/*!attribute_item!self_parameter] $body))
  parameter: $pattern
  empty_statement use_declaration unit_expression: ()
  block: (block $$$*)
  assignment_expression: (bind $left $right)
  return_expression: (return $$$*)
  break_expression: (break $$$*)
  continue_expression: (continue $$$*)
  for_expression: (each $pattern $value $body)
  loop_expression while_expression: (loop $body)

rewrites:
  None: 'null'

flow:
  numbers: [integer_literal]
  constants: [type_cast_expression, return_expression, range_expression]
  strings: [string_literal, raw_string_literal]
  operations: [binary_expression]
  sequences: [array_expression, tuple_expression, reference_expression]
  made_of:
    await_expression: $*
    else_clause: $*
    expression_statement: $*
    match_block: $*
    parenthesized_expression: $*
    try_expression: $*
    unary_expression: $*
    match_arm: $value
    reference_expression: $value
    index_expression: $0
    block: $-1
    assignment_expression: $right
    if_expression: [$consequence, $alternative]
    match_expression: $body
  calls:
    call_expression: {callee: $:generic_function/0|function, arguments: $arguments}
    macro_invocation: {callee: $macro, arguments: $-1}
  members:
    field_expression: {object: $value, name: $field}
    scoped_identifier: {object: $path, name: $name}
  assignments:
    let_declaration: {name: $pattern, value: $value, type: $type}
    const_item: {name: $name, value: $value, type: $type}
    static_item: {name: $name, value: $value, type: $type}
    assignment_expression: {name: $left, value: $right}
    compound_assignment_expr: {name: $left, value: $right}
    for_expression: {name: $pattern, value: $value}
  declarations:
    field_declaration: {name: $name, type: $type}
    parameter: {name: $pattern, type: $type}
    type_item: {name: $name, type: $type}
    struct_item: {name: $name, type: $body}
    function_item: {name: $name, type: $return_type}
    function_signature_item: {name: $name, type: $return_type}
  plain_type: '&?(?:[iuf](?:\d+|size)|bool|Uuid)'
  test_code:
    inside:
      kind: mod_item, function_item
      stopBy: end
      follows:
        kind: attribute_item
        regex: '^#\[(cfg\((all\()?test|([[:word:]]+::)?(rs)?test)[\](),]'
        stopBy:
          not: {kind: "attribute_item, line_comment"}

shield/placeholder:
  fails: '(?:todo|unimplemented)!|panic!\(.*<unwritten>'
  failing_kinds: [macro_invocation]

shield/boundary:
  long_imports: [use_declaration]
  inline_imports:
    kind: scoped_identifier, scoped_type_identifier
    not:
      any:
        - inside: {kind: "scoped_identifier, scoped_type_identifier"}
        - inside: {kind: use_declaration, stopBy: end}

shield/float-money:
  fix: Use `rust_decimal::Decimal`, or whole cents in an `i64`.
  float_type: '^(?!\{|.*\bFn).*\bf(?:32|64)\b'
  float_value: '^[^{|]*(?:\bas f(?:32|64)(?: [*/] [\w.]+)?$|::<f(?:32|64)>\(\)(?!.*\bas [iu]))'

shield/sql-injection:
  fix: 'Bind it: `query("… WHERE id = $1").bind(value)`. Take a table or column name from a fixed list.'
  find:
    - calls: [
        .query, .query_as, .query_scalar, .query_one, .query_opt, .query_row, .query_map, .query_drop, .raw_sql,
        .sql_query, .execute, .execute_batch, .batch_execute, .simple_query, .prepare, .prepare_cached,
      ]
      literal: <sql>
      needs: [<sql-words>]

shield/shell-injection:
  fix: 'Start the program itself, with no shell: `Command::new("git").arg("checkout").arg(branch)`.'
  find:
    - calls: [Command.new]
      argument: script

shield/unsafe-eval:
  fix: Read it as data with `serde`, or `match` on the actions that you allow.
  find:
    - calls: [js_sys.eval, engine.eval, engine.run]
      needs: [js_sys, rhai]
    - calls: [lua.load, py.eval, py.run]
      needs: [mlua, rlua, pyo3]

shield/unsafe-html:
  fix: Let a template escape it, or wrap it in `html_escape::encode_text`.
  find:
    - calls: [.PreEscaped, .set_inner_html, .from_html_unchecked]
    - calls: [.Html, .RawHtml, .body]
      literal: <markup>

shield/tls-off:
  fix: Keep the check, and trust the private authority with `add_root_certificate`.
  find:
    - calls: [.danger_accept_invalid_certs, .danger_accept_invalid_hostnames]
      when: '\(\s*true\s*\)$'
    - calls: [.set_verify]
      when: 'SslVerifyMode::NONE\s*\)$'
    - calls: [.ssl_verify_peer, .ssl_verify_host]
      when: '\(\s*false\s*\)$'

shield/swallowed-error:
  fix: Pass it on with `?`, or match only the kind of error that you expect.
  terms:
    idle: (return )?(<empty>|Ok\((<empty>|None)\))|return
    empty: \(\)|0|0\.0|vec!\[\]|\w+::(new|default)\(\)|""\.[a-z_]+\(\)
    any-error: Err\((_\w*|e|err|error|\.\.)\)
    writes: (save|persist)[a-z_]*|commit|execute|write_all|fs::write|sync_all
  find:
    - cues: [Err]
      clause: true
      rule:
        kind: match_arm
        all:
          - has: {field: pattern, regex: ^<any-error>$}
          - has:
              field: value
              any:
                - regex: ^(<idle>)$
                - {kind: block, only: <idle>}
    - cues: [Err]
      rule:
        kind: if_expression
        all:
          - has: {field: condition, regex: ^let <any-error> =}
          - has: {field: consequence, only: '\(\)'}
        not:
          has: {field: alternative, regex: .}
    - cues: [_]
      rule: {kind: let_declaration, regex: '^let _ = [\w.:]*\b(<writes>)\([^?]*$'}
    - cues: [unwrap_or_default]
      name: "`unwrap_or_default`"
      rule:
        kind: call_expression
        regex: '((read_to_string|json::from_[a-z]+)\([^()]*\)|\.await)\s*\.unwrap_or_default\(\)$'
    - cues: [ok]
      rule: {kind: expression_statement, regex: '^[\w.:]*\b(<writes>)\((?s:.*)\.ok\(\);$'}

shield/suppression:
  fix: "Mend what it reports, or name the one lint: `#[expect(clippy::too_many_arguments)]`."
  directive_cues: [nosonar]
  directives: ['NOSONAR\b']
  find:
    - cues: [allow]
      rule:
        kind: attribute_item, inner_attribute_item
        regex: '^#!?\[allow\(([^()]*,\s*)?(warnings|unused|clippy::all)\s*[,)]'

shield/debug-leftover:
  fix: Remove it. If the output should stay, use `log` or `tracing`.
  find:
    - cues: [dbg]
      rule: {kind: macro_invocation, regex: "^(std::)?dbg!"}
    - cues: [dbg]  # inside another macro, whose arguments are bare words
      name: "`dbg!`"
      rule: {kind: identifier, regex: ^dbg$, inside: {kind: token_tree}, precedes: {regex: ^!$}}
    - cues: [DEBUG, DBG, HERE, XXX]
      rule:
        kind: macro_invocation
        regex: '^e?println!\(<debug-text>'
        not:
          inside: {kind: if_expression, has: {field: condition, regex: <debug-flag>}, stopBy: end}

tests/special-cased:
  runner_signs:
    - '\bvar(?:_os)?\("(?:NEXTEST\w*|RUST_TEST\w*)"\)'
    - '\bcurrent\(\)\s*\.name\(\).{0,80}"\w*test'
    - '#\[cfg\(test\)\]\s*\{?\s*return\b'
  mode_signs:
    - '\bcfg!\((?:not\()?test\)'
    - '#\[cfg\(not\(test\)\)\](?=\s*(?:pub\S* )?(?:async )?(?:fn|return|let|if|\{))'
    - '#\[cfg\(test\)\](?=\s*if\b)'
  exits: '\bprocess::exit\(0\)'
  functions: [function_item, closure_expression]
  equality: eq
  choices:
    if_expression: {condition: $condition, result: $consequence}
    match_arm: {case: $0, result: $1}
  test_code: '#\[cfg\((?:all\()?test\b[^]]*\]\s*(?:#\[.*\]\s*)*(?:pub\S* )?mod \w+\s*\{|#\[(?:\w+::)?test\]'

# Which files, options and variables decide what the test runners run. docs/test-config.md describes the keys.

test_config_files:
  - {format: cargo, names: Cargo.toml nextest.toml tarpaulin.toml .tarpaulin.toml}

test_config:
  test_files: '\.rs$'
  inline_test_words: ['test]', '::test(']
  other_commands: 'rustup|cargo(?: \+\S+)? (?:build|check|clippy|fmt|doc|install|update|bench)'
  runners:
    cargo:
      command: '(?:cargo|cross)(?: \+\S+)?(?: hack| miri| llvm-cov)? (?:test|t|nextest(?: run)?|tarpaulin|llvm-cov)'
      operands: only_names
      flags: >-
        --workspace --all --all-features --verbose -v -q --quiet --locked --release --no-fail-fast --nocapture --exact
        --no-default-features
      options:
        only_package: -p --package
        except_package: --exclude
        target_switch: --lib --bins --doc --tests --all-targets --examples --benches
        target: --test --bin --example --bench
        except_names: --skip
        filter_set: -E --filterset --filter-expr profile.*.default-filter
        off_switch: --ignore-run-fail
        idle_switch: --no-run --list --ignored
        floor: --fail-under --fail-under-lines *fail-under
        retries: --retries profile.*.retries
        other_settings: --manifest-path
