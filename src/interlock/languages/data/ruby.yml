title: Ruby
endings: {.rb: ruby, .rake: ruby}
extension: ruby
comments: [comment]
strings: [string]
may_be_empty: [program, heredoc_content]

custom_shields:
  endings: {.rbw: ruby, .gemspec: ruby}

syntax:
  closers: [end, '}', ')', ']']
  sure:
    - {kind: ') ] }', reason: a bracket is never closed}

paths:
  collected: '(_spec|_test|/test_[^/]*)\.rb$'
  test_start: 'def (test_\w*)|(?:it|test|specify|scenario)[ (]["'']([^"''\n]+)'

definitions:
  kinds: {method: function, singleton_method: function, lambda: function, class: class, module: module}
  name: '$name ~ [^:]*$'
  parameter: {optional: $value, rest: $self:splat_parameter:hash_splat_parameter}
  constructor: initialize
  last_wins: [method]
  fields:
    - {kind: assignment, name: $left}
    - kind: call
      where: {$method: '[cm]?attr_(reader|writer|accessor)|delegate'}
      name: '$arguments/:simple_symbol ~ \w+'
    - kind: call
      where: {$method: 'scope|belongs_to|has_(one|many)(_attached)?|has_and_belongs_to_many|enum|attribute|alias_method'}
      name: '$arguments/0 ~ \w+'
    # A column of db/schema.rb.
    - kind: call
      where: {$receiver: t, $^/^/^/method: create_table, $^^:call/receiver: 'ActiveRecord::Schema.*'}
      name: '$arguments/0:string ~ \w+'
      owner: '$^/^/^/arguments/0 ~ \w+'

branches:
  kinds: [if, elsif, unless, if_modifier, unless_modifier, while, until, for, rescue, when, in_clause]
  words: '(?:if|unless|while|until|for|rescue|when|in)\b'

imports:
  statements:
    - {kind: call, where: {$method: 'require(_relative)?'}, unless: $receiver, module: $arguments/0, name: '*'}

# RSpec, Minitest and Rails
outline:
  - {is: suite, kind: class module, name: '$name ~ [^:]*$', bases: $superclass/0}
  - is: test
    kind: method
    rule:
      kind: method
      has: {field: name, regex: ^test_}
      follows: {kind: identifier, regex: ^(private|protected)$, stopBy: {regex: ^public$}}
    hidden: {it is private: $self}
  - is: test
    kind: method
    where: {$name: 'test_.*'}
    hidden:
      it is private: {$^:argument_list/^/method: private|protected}
      its class is no test case: {$^/^:class: true, $^/^/superclass: false}
  - {is: before, kind: method, where: {$name: setup}, name: $name}
  - {is: after, kind: method, where: {$name: teardown}, name: $name}
  # A macro that declares tests. Each call of one is read further down.
  - {is: suite, kind: singleton_method, where: {$body/**:call/method: 'it|should|test|specify', $body/**:do_block: true}}
  - {is: helper, kind: method singleton_method}
  - {is: ignore, kind: assignment, where: {$right: '(?:(?:Struct|Class|Module)\.new|Data\.define)\b.*'}}
  - {is: helper, kind: assignment, name: $left, value: $right}
  - is: suite
    kind: call
    where: {$method: '[xf]?(describe|context|feature)', $block: true}
    name: $arguments/0
    marks: &marks [$method, $arguments/1..]
    body: $block/body
  - is: extension
    kind: call
    where: {$method: 'shared_(examples(_for)?|context)|it_behaves_like|it_should_behave_like|include(_examples|_context)?'}
  - is: test
    kind: call
    where: {$method: '[xf]?its', $block: true}
    name: $arguments/0
    marks: *marks
    function: (function [] (block (bind subject subject.(name $arguments/0 '[\w.?]+')()) $block/body))
  - is: test
    kind: call
    where: {$method: '[xf]?(it|specify|example|scenario)|test|should(_eventually)?|skip|pending|focus', $block: true}
    name: $arguments/0|block/body
    marks: *marks
    function: $block
  # Shoulda Context's `should belong_to(:owner)`.
  - {is: test, kind: call, where: {$method: 'should(_not)?'}, unless: $receiver, name: $self, function: '(function [] $self)'}
  - {is: extension, kind: call, where: {$method: '(should|it)_\w+'}, unless: $receiver}
  - {is: extension, kind: identifier, where: {$self: '(should|it)_\w+', $^:body_statement: true}}
  # An `around` hook that never uses its example.
  - is: mark
    kind: call
    where: {$method: around, $block: true}
    unless: {$block: '.*?\|(\w+)\|.*\b\1\b.*|.*\b(_1|it)\.(run|call).*'}
    runs: (block (skip true) $TEST)
  - {is: before, kind: call, where: {$method: 'before|setup|background'}, value: $block}
  - {is: after, kind: call, where: {$method: 'after|teardown'}, value: $block}
  - is: before
    kind: call
    where: {$method: '(let|subject)!', $block/body/1: true}
    name: &let ['$arguments/0 ~ \w+', '$method ~ subject']
    value: $block
  - {is: before, kind: call, where: {$method: '(let|subject)!'}, name: *let, value: $block/body/0}
  - {is: helper, kind: call, where: {$method: let|subject, $block/body/1: true}, name: *let, value: $block}
  - {is: helper, kind: call, where: {$method: let|subject|let_it_be}, name: *let, value: $block/body/-1}
  - is: suite
    kind: call
    where: {$method: 'each|each_pair', $block: true}
    marks: $receiver
    runs: (cases (one $$$block/parameters/*) $receiver $TEST)
    body: $block/body
  - is: suite
    kind: if if_modifier
    unless: $alternative
    marks: $condition
    runs: (block (skip (not $condition)) $TEST)
    body: $consequence|body
  - is: suite
    kind: unless unless_modifier
    unless: $alternative
    marks: $condition
    runs: (block (skip $condition) $TEST)
    body: $consequence|body

focus: '\b(fit|fdescribe|fcontext|fspecify|fexample|fscenario|focus)$|:focus$|\bfocus: *true'

marks:
  xit|xits|xspecify|xexample|xscenario|xdescribe|xcontext|xfeature|skip|pending|should_eventually: (skip true)
  "'skip|pending'": (skip true)
  options(skip|pending|unless=$C): (skip $C)
  options(if=$C): (skip (not $C))

assertions:
  fails: flunk fail
  skips: skip pending
  openers: expect
  expected_first: true
  keywords_are_a_map: true
  catches_failure: Exception Assertion ExpectationNotMetError MultipleExpectationsNotMetError
  mocks: replace_method
  shared_files: test_helper.rb spec_helper.rb rails_helper.rb application_system_test_case.rb support/ test_helpers/
  names_are_methods: true

matchers:
  refute|assert_not: assertFalse
  (?:refute|assert_not|assert_no)_(equal|nil|empty|same|includes|match|instance_of|kind_of|in_delta): assertNot_\1
  be_an?|be_(?:an?_)?(?:kind|instance)_of: be_instance_of
  assert_kind_of: assert_instance_of
  assert_raise: assert_raises
  (start|end)_with\??: \1sWith
  match_array: members
  (have(?:_no)?)_selector: \1_css
  include\?|has_(?:content|text)\?|(?:has_)?key\?: contains
  empty\?: isEmpty
  nil\?: isNull
  is_a\?|(?:kind|instance)_of\?: isinstance
  # Matchers that stand for a part of an expected value.
  (?:an?_)?(?:kind|instance)_of: any
  (?:a_)?hash_including|an_object_having_attributes: objectContaining
  array_including|a_collection_including: arrayContaining
  a_string_(?:including|matching|starting_with|ending_with): stringContaining

self: [self]

terms:
  true false nil: (constant)
  integer float: (number)
  string:
    - {where: $:interpolation, term: (template $$$*)}
    - (string)
  string_content escape_sequence bare_string bare_symbol hash_key_symbol: (content)
  simple_symbol: (text $self '[^:].*')
  heredoc_beginning: (join $$$>>:heredoc_body/..-1)
  heredoc_content: (words)
  heredoc_body: ()
  chained_string: (join $$$*)
  regex: (other:regex $$$*)
  array string_array symbol_array left_assignment_list right_assignment_list destructured_parameter: (list $$$*)
  hash: (map $$$*)
  pair: (pair $key (first $value (name $key)))
  scope_resolution: (name $name)
  element_reference: (item $object (one $$$1..))
  identifier:
    - where: {$self: 'skip|pending|flunk|(assert|refute|expect)_.*', $^:body_statement:block_body:then: true}
      term: (name)()
    - {where: {$self: 'skip|pending|flunk', $^:if_modifier:unless_modifier: true}, term: (name)()}
    - where: {$self: described_class}
      term: (first $^^:call/arguments/0:constant:scope_resolution (name))
    - {where: {$self: any_args}, term: anything}
    - (name)
  call:
    # With no matcher, it only runs its subject.
    - {where: {$method: expect, $^:body_statement:block_body: true}, unless: $receiver, term: $arguments/0|block}
    - {where: {$method: verify, $arguments: false, $^^:program: '.*::Mock\.new.*'}, term: assert_mock($receiver)}
    - $receiver.$method($$$arguments/*, $$$block)
  binary unary: (operation)
  interpolation in exception_variable: $0
  parenthesized_statements: $-1
  block do_block:
    - {where: {$^/method: '(let|subject)!?'}, term: '(function [] (result $body))'}
    - (function [$$$parameters/*] $body)
  lambda: (function [$$$parameters/*] (result $body/body))
  method singleton_method:
    - where: {$name: 'test_.*|setup|teardown'}
      term: (bind (name $name) (function [] $body))
    - (bind (name $name) (function [$$$parameters/*] (result $body)))
  optional_parameter keyword_parameter: (pair $name $value)
  splat_parameter: (rest $name)
  hash_splat_parameter: (rest:keywords $name)
  hash_splat_argument: (rest:keywords $0)
  block_parameter: ()
  block_body then else do ensure: (block $$$*)
  body_statement begin:
    - {where: $:rescue, term: (block (try (block $$$*!rescue!else!ensure) $:else $$$:rescue) $:ensure)}
    - (block $$$*)
  rescue: (catch (first $exceptions StandardError) $variable $body)
  exceptions: (one $$$*)
  assignment: (bind $left $right)
  operator_assignment: (update)
  return next: (return $$$0/*)
  break: (break)
  if elsif: (if $condition $consequence $alternative)
  unless: (if (not $condition) $consequence $alternative)
  if_modifier: (if $condition $body ())
  unless_modifier: (if (not $condition) $body ())
  case: (switch $value $$$:when:else)
  when: (pair (one $$$pattern/0) $body)
  for: (each $pattern $value $body)
  while until: (loop $body)

rewrites:
  $CLASS.new($$$ARGUMENTS): $CLASS($$$ARGUMENTS)
  raise($$$ERROR): (throw $$$ERROR)
  $ROWS:map.each|each_pair($BLOCK): (iterate $ROWS.items() $BLOCK)
  $ROWS.each($BLOCK): (iterate $ROWS $BLOCK)
  $X.fetch|dig($KEY:text): (item $X $KEY)
  0.times($BLOCK): (iterate [] $BLOCK)
  suppress($$$ERRORS, $BLOCK:function): (with suppress($$$ERRORS) () $BLOCK())
  assert_match($PATTERN, $X, $$$): assert_match($X, $PATTERN)
  assert_no_match|refute_match($PATTERN, $X, $$$): refute_match($X, $PATTERN)
  # Each way to write an expectation becomes RSpec's, which the extension spells out.
  is_expected.$VERB($$$REST): expect(subject).$VERB($$$REST)
  should($$$MATCHER): expect(subject).to($$$MATCHER)
  should_not($$$MATCHER): expect(subject).not_to($$$MATCHER)
  $X.should($MATCHER, $$$REST): expect($X).to($MATCHER, $$$REST)
  $X.should_not($MATCHER, $$$REST): expect($X).not_to($MATCHER, $$$REST)
  (operator:== $X.should() $Y): expect($X).eq($Y)
  expect_any_instance_of($CLASS): expect(any_instance($CLASS))
  allow_any_instance_of($CLASS): allow(any_instance($CLASS))
  $CLASS.any_instance(): any_instance($CLASS)
  $X.stub($METHOD:text, $$$ANSWER): replace_method($X, $METHOD, $$$ANSWER)
  $X.stubs($METHOD:text): replace_method($X, $METHOD)
  assert_equal($TRUTH:constant, $X, $$$): expect($X).to(eq($TRUTH))
  assert_response($STATUS, $$$): expect(response).to(have_http_status($STATUS))
  assert_redirected_to($$$TARGET): expect(response).to(redirect_to($$$TARGET))
  assert_template($$$NAME): expect(response).to(render_template($$$NAME))
  assert_nothing_raised($BLOCK): expect($BLOCK).not_to(raise_error)
  assert_select|assert_dom($CSS, $COUNT:number, $$$): assert_css($CSS, count=$COUNT)
  assert_select|assert_dom($CSS, false, $$$): assert_no_css($CSS)
  assert_select|assert_dom($CSS:text:template, $TEXT:text:template:other:name:call, $$$): assert_css($CSS, text=$TEXT)
  assert_select|assert_dom($CSS, (map $$$OPTIONS), $$$): assert_css($CSS, $$$OPTIONS)
  assert_select|assert_dom($$$ARGUMENTS): assert_css($$$ARGUMENTS)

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
    | \.(?:table_name|to_sql|to_json)$ | ^Rails\.(?:env|root)$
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
          has: {field: body, regex: '^(Integer|Float|URI|IPAddr)\b|\.(parse|strptime|iso8601)\(|\.close$'}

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
  mode_files: '^(?!(?:.*/)?(?:app|lib)/)(?:.*/)?config/|\.rake$'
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

# Which files, options and variables decide what the test runners run. docs/test-config.md describes the keys.

test_config_files:
  - {format: arguments, runner: rspec, names: .rspec}
  - {format: rake, names: Rakefile rakefile Rakefile.rb}
  - format: text
    runner: rspec
    directory: spec
    names: spec_helper.rb rails_helper.rb
    patterns: &rspec_configure
      except_metadata: '\.(?P<setting>filter_run_excluding)\b(?P<value>(?:.*,\n)*.*)'
      only_tags: '\.(?P<setting>filter_run(?:_including)?)[ (]+:?(?!focus)(?P<value>\w+)'
      only_globs: '\.(?P<setting>pattern) *= *["''](?P<value>.*?)["'']'
      except_globs: '\.(?P<setting>exclude_pattern) *= *["''](?P<value>.*?)["'']'
      idle_switch: '\.(?P<setting>dry_run) *= *(?P<value>\w+)'
      exit_status: '\.(?P<setting>failure_exit_code) *= *(?P<value>\d+)'
      off_value: 'config\.(?P<setting>before)(?:\(:\w+\))? *(?:\{|do)\s*(?P<value>skip|pending)\b'
      floor: '(?P<setting>minimum_coverage)[ (]+(?:line: *)?(?P<value>[\d.]+)'
      retries: '\.(?P<setting>default_retry_count) *= *(?P<value>\d+)'
  - {format: text, runner: rspec, directory: spec/support, names: '*.rb', words: config., patterns: *rspec_configure}
  - format: text
    runner: minitest
    directory: test
    names: test_helper.rb
    patterns:
      floor: '(?P<setting>minimum_coverage)[ (]+(?:line: *)?(?P<value>[\d.]+)'

test_config:
  test_files: '(?:_spec|_test|(?:^|/)test_(?!helper)[^/]*)\.rb$'
  tag: '(?::NAME\b|\bNAME:)'
  other_commands: 'bundle (?:install|config|check|lock|audit)|gem|rubocop|standardrb|brakeman|bundler-audit'
  runners:
    rspec:
      command: 'rspec|ruby -S rspec'
      test_files: '_spec\.rb$'
      variables: SPEC_OPTS SPEC
      operands: only_path
      flags: --color --no-color --force-color --tty --backtrace -b --warnings -w --fail-fast
      respell: {'\.rb(?::|(?=\[))': '.rb::'}
      options:
        only_path: --default-path
        only_globs: -P --pattern
        except_globs: --exclude-pattern
        only_names: -e --example -E --example-matches
        only_tags: -t --tag
        changed_switch: --only-failures -n --next-failure
        idle_switch: --dry-run --version -v --help --init
        exit_status: --failure-exit-code
        other_settings: -O --options
        value: -r --require -I -o --out
    minitest:
      # `rails test:models` leaves its task to be read as an operand.
      command: >-
        minitest|ruby(?= (?:\S+ )*(?:\S*_test|(?:\S*/)?test_\w+)\.rb(?: |$))|rails(?:
        db:\S+)*(?: (?:t|test|test:all|test:db)(?: test:\w+)*|(?= test:(?!prepare)\w+))
      test_files: '(?<!_spec)\.rb$'
      variables: TESTOPTS TEST
      operands: only_path
      flags: -v --verbose -f --fail-fast -b --backtrace -d --defer-output -w --warnings -p --pride
      respell:
        '\.rb:': '.rb::'
        '^test:units$': 'test/{models,helpers,unit}'
        '^test:functionals$': 'test/{controllers,mailers,functional}'
        '^test:': 'test/'
      options:
        only_names: -n --name -i --include
        except_names: -e --exclude
        # These two stand for the file lists of a Rake task.
        only_globs: --pattern
        except_globs: --exclude-pattern
        value: -I -r
