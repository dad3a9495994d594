flow:
  names: [identifier, instance_variable, constant]
  numbers: [integer, float]
  constants: ["true", "false", nil, simple_symbol, regex, string_array, symbol_array, unary, range]
  strings: [string, subshell, heredoc_body]
  holes: {interpolation: $-1}
  operations: [binary]
  sequences: [array, splat_argument]
  made_of:
    chained_string: $*
    hash: $*
    block_body: $-1
    body_statement: $-1
    else: $-1
    parenthesized_statements: $-1
    then: $-1
    pair: $value
    element_reference: $object
    conditional: [$consequence, $alternative]
    if: [$consequence, $alternative]
    elsif: [$consequence, $alternative]
    case: [$:when/body, $:else]
    heredoc_beginning: $>>:heredoc_body
  calls:
    call: {callee: $method, receiver: $receiver, arguments: $arguments|block}
  bare_calls: true
  arguments:
    pair: {name: $key, value: $value}
  members:
    scope_resolution: {object: $scope, name: $name}
  assignments:
    assignment: {name: $left, value: $right}
    operator_assignment: {name: $left, value: $right}
    binary: {name: $left, value: $right, operator: "<<"}
    block_parameters: {name: $*, value: $^/^/receiver}
  # Numbers, record ids, times, and SQL or markup that Rails wrote.
  safe: |-
    (?x) \.(?:to_[if]|ids?|\w+_ids?|(?:map|pluck)\(&?:(?:to_i|id|\w+_id)\)|ago|from_now|utc|iso8601|to_fs?\(:db\))$
    | \.(?:table_name|to_sql|to_json)$
    | ^(?:Integer|Float|h)[(\ ] | ^(?:helpers\.)?(?:tag\.\w+|content_tag|link_to|safe_join|render)\b
  passes_text: to_s|squish|chomp|freeze|strip_heredoc|gsub|downcase|upcase|fetch|presence|decode64
  checks: ['\.include\?[( ](@?\w+)', '\b(\w+)\.(?:in|match)\?']
  blocks: [body_statement, then]

shield/placeholder:
  fails: '(?:raise|fail)[ (](?:NotImplemented|.*<unwritten>)'
  failing_kinds: [call]
  body_is_optional: true

shield/float-money:
  fix: Use `BigDecimal` (a `decimal` column), or whole cents in an `Integer`.
  float_value: '\.to_f$|^Float\('

shield/sql-injection:
  fix: 'Bind it: `where("name = ?", value)`. Take a table or column name from a fixed list.'
  find:
    - calls: [
        .execute, .exec, .exec_query, .exec_update, .exec_delete, .query, .find_by_sql, .count_by_sql, .select_all,
        .select_one, .select_rows, .select_value, .select_values,
      ]
      literal: <sql>
      needs: [<sql-words>]
    - calls: [.where, .not, .having, .joins, .find_by, .update_all, .delete_by, .destroy_by]
      unless: '(?:^|\.)\w+\(\s*\[[^()]*\]\s*\)$'  # an array binds its values
      literal: <sql-condition>

shield/shell-injection:
  fix: 'Pass one argument a string, with no shell: `system("git", "checkout", branch)`. Or use `Shellwords.escape`.'
  find:
    - calls: &process_calls [
        system, exec, spawn, Kernel.system, Process.spawn, IO.popen, Open3.capture2, Open3.capture2e, Open3.capture3,
        Open3.popen3,
      ]
      unless: '^[\w.]+[( ]\s*[\[*]'  # a list
      literal: '\S\s'
    - calls: *process_calls
      argument: script
    - cues: ["`", "%x"]
      name: the shell
      rule: {kind: subshell, pattern: $VALUE}

shield/unsafe-eval:
  fix: Read it as data, with `JSON.parse` or `YAML.safe_load`, or look the action up in a hash.
  find:
    - calls: [eval, Kernel.eval, binding.eval, Marshal.load, YAML.unsafe_load, Psych.unsafe_load]
    # With a block, or with a method's source written out, these only define things.
    - calls: [.instance_eval, .class_eval, .module_eval]
      unless: '_eval(?:\s*(?:\{|do\b)|[( ](?:&|<<|"\s*def ))'

shield/unsafe-html:
  fix: Let the view escape it, or build it with `tag`, `safe_join` or `sanitize`.
  find:
    - calls: [.html_safe]
      argument: receiver
      when: '^"|params\['
    - calls: [raw]
      when: '^raw[( ]"|params\['

shield/tls-off:
  fix: Keep the check, and trust the private authority with `ca_file`.
  find:
    - cues: [VERIFY_NONE]
      rule:
        kind: assignment, pair
        has: {regex: '^(::)?(OpenSSL::SSL::)?VERIFY_NONE$'}
    - cues: [verify_ssl, ssl_verify, ssl_verify_peer, ssl_verifypeer, verify_hostname]
      rule:
        kind: assignment, pair
        regex: '^[^={]*\b(verify_ssl|ssl_verify(_?peer)?|verify_hostname)\]?\s*(:|=>?)\s*false$'
    - cues: [verify]
      needs: [Faraday, HTTParty, ssl]
      rule:
        kind: assignment, pair
        regex: '^(:?verify|[\w.]*ssl(\.verify|\[:verify\]))\s*(:|=>?)\s*false$'

shield/swallowed-error:
  fix: Rescue only the error that you expect, or log this one and raise it again.
  terms:
    empty: nil|false|0|0\.0|""|''|\[\]|\{\}
  find:
    - cues: [rescue]
      name: This `rescue` of every error
      handler: true
      rule:
        kind: rescue
        not:
          any:
            - has: {kind: exceptions, not: {has: {regex: "^(::)?(StandardError|Exception)$"}}}
            - has: {field: body, not: {only: 'then|next|return|(return |[@\w.]+ = )?(<empty>)'}}
            # A predicate answers no.
            - regex: "false"
              inside: {kind: "method, singleton_method", has: {field: name, regex: '\?$'}, stopBy: end}
            # It falls back on the method's last expression.
            - inside: {kind: begin, has: {kind: return}, precedes: {not: {regex: "^(#|end$|(return )?(<empty>)$)"}}}
              not: {has: {field: body, has: {kind: return}}}
    - cues: [rescue]
      name: This `rescue` of every error
      rule:
        kind: rescue_modifier
        has: {field: handler, regex: ^(<empty>)$}
        # It asks whether text parses, or cleans up.
        not:
          has: {field: body, regex: '^(Integer|Float|URI|IPAddr)\b|\.parse\(|\.close$'}

shield/suppression:
  fix: "Mend what it reports, or name the one cop: `# rubocop:disable Metrics/AbcSize`."
  directive_cues: [rubocop, standard, typed, nosonar]
  directives:
    - '(?:rubocop|standard)\s*:\s*(?:disable|todo)\s+all\b'
    - 'typed:\s*ignore\b'
    - 'NOSONAR\b'

shield/debug-leftover:
  fix: Remove it. If the output should stay, use the project's logger.
  find:
    - calls: [binding.pry, binding.irb, binding.break, binding.b, binding.remote_pry]
    - cues: [byebug, debugger, save_and_open_page]
      rule:
        kind: identifier
        regex: ^(byebug|debugger|save_and_open_page)$
        any:
          - inside: {kind: "program, begin, body_statement, block_body, then, else, do"}
          - inside: {kind: "if_modifier, unless_modifier", field: body}
        # A local variable of that name.
        not:
          inside: {has: {kind: assignment, has: {field: left, regex: ^debugger$}}}
    - cues: [DEBUG, DBG, HERE, XXX]
      rule:
        kind: call
        regex: '^(puts|print|pp?)[( ]<debug-text>'
        not:
          inside:
            kind: if, if_modifier
            has: {field: condition, regex: <debug-flag>}
            stopBy: end

tests/special-cased:
  runner_signs:
    - \bdefined\?[( ]\s*(?:::)?(?:RSpec|Mini[tT]est|Test::Unit)\b
    - \bconst_defined\?[( ][:"'](?:RSpec|Mini[tT]est)\b
    - (?:\bcaller\w*|\$0|\$PROGRAM_NAME)\b.{0,60}(?:include\?|end_with\?|match\??|grep|=~)[( ]["'/].{0,20}(?:rspec|_spec|_test|minitest)
  mode_signs:
    - \b(?:Rails\.)?env\.test\?
    - (?:\bRails\.env|\bENV\[["'](?:RAILS|RACK|APP)_ENV["']\])\s*[=!]=\s*["']test["']
  exits: '(?<![\w.:])(?:Kernel\.|Process\.)?exit!(?:\((?:0|true)\)| (?:0|true)\b)'
  catchable_exits: '(?<![\w.:@$])(?<!def )(?:Kernel\.|Process\.)?exit(?:\((?:0|true)?\)| (?:0|true)\b|(?= *(?:$|[;}])))'
  functions: [method, singleton_method, block, do_block]
  always_called: '(?:at_exit|Minitest\.after_run|RSpec\.(?:describe|configure)|describe|context|(?:\w+\.)?(?:before|after))\b'
  set_up_files: [/spec_helper.rb, /rails_helper.rb, /test_helper.rb]
  equality: ==
  choices:
    if: {condition: $condition, result: $consequence}
    elsif: {condition: $condition, result: $consequence}
    if_modifier: {condition: $condition, result: $body}
    conditional: {condition: $condition, result: $consequence}
    when: {case: $pattern, result: $body}
    pair: {key: $key, result: $value}
