title: Python
endings: {.py: python, .pyi: python}
extension: python
comments: [comment]
strings: [string]
may_be_empty: [module, block, string_content]

custom_shields:
  endings: {.py3: python, .bzl: python}

syntax:
  compiler: python
  indented: true
  comments: ['#.*']
  strings: ['(?P<quotes>''{3}|"{3})(?:[^\\]|\\[\s\S])*?(?P=quotes)', double_quoted, single_quoted]
  unclosed: ['["''].*']

paths:
  collected: '/test[^/]*$|_test\.py$'
  test_start: '(?:async )?def (test\w*)'

definitions:
  kinds: {function_definition: function, class_definition: class}
  last_wins: [function_definition, decorated_definition]
  parameter:
    name: '$self ~ [^*:=\s]+'
    type: $type
    optional: $value
    rest: {$self: '\*.*'}
    by_keyword: true
  returns: $return_type
  async: $:async
  constructor: __init__
  fields:
    - {kind: assignment, name: $left}

shape/annotations:
  untyped: '(?s)def\s+[^\W_](?:(?!->).)*?\)\s*:'

branches:
  kinds: [if_statement, elif_clause, for_statement, while_statement, except_clause, case_clause]
  default: 'case\s+_\s*:'
  words: '(?:if|for|while|except|case)\b'

imports:
  resolver: python
  statements:
    - {kind: import_statement, each: $name, module: $name|self, alias: $alias|name|self}
    - {kind: import_from_statement, from: $module_name, each: $name, name: $name|self, alias: $alias|name|self}
    - {kind: import_from_statement, from: $module_name, name: '*'}

# pytest and unittest
outline:
  - is: test
    kind: function_definition
    where: {$name: 'test.*'}
    unless: {$<:decorator: '@[\w.]*\bfixture\b.*'}
    value: $^:decorated_definition|self
  - is: before
    kind: function_definition
    where: {$name: 'setUp|setUpClass|asyncSetUp|setUpTestData|setup|setup_(method|class|function)'}
    name: $name
  - {is: before, kind: function_definition, where: {$<:decorator: '.*autouse=True.*'}, name: $name}
  - is: after
    kind: function_definition
    where: {$name: 'tearDown|asyncTearDown|teardown|teardown_(method|function)'}
    name: $name
  - {is: helper, kind: function_definition}
  - {is: suite, kind: class_definition, marks: $<:decorator, bases: $superclasses/*!=object}
  - {is: mark, kind: expression_statement, where: {$0/left: pytestmark}, value: $0/right}
  - is: before
    kind: expression_statement
    where: {$self: '[^(]*(pytest\.skip|importorskip)\(.*', $^:module|^/^:class_definition: true}
    name: $0/left
    value: $0
  - {is: helper, kind: expression_statement, name: $0/left, value: $0/right}
  - {is: before, kind: if_statement, where: {$self: '(?!.*def ).*skip\(.*'}}
  - {is: extension, kind: delete_statement}
  - is: enter
    kind: decorated_definition block if_statement elif_clause else_clause try_statement with_statement ERROR
  - {is: ignore}

marks:
  skipUnless(condition=$C): (skip (not $C))
  skipUnless($C): (skip (not $C))
  skipif|skipIf|xfail(condition=$C:text): (skip (name $C))
  skipif|skipIf|xfail(condition=$C): (skip $C)
  skipif|skipIf|xfail($C:text): (skip (name $C))
  skipif|skipIf|xfail($C): (skip $C)
  skip|xfail|expectedFailure: (skip true)
  skip*|Skip*|SKIP*: (skip $MARK)
  patch|object: $MARK

assertions:
  fails: fail
  skips: skip skipTest xfail SkipTest
  assumes: {importorskip: false}
  catches_failure: AssertionError Exception BaseException
  mocks: patch patch.object setattr
  shared_files: conftest.py

self: [self, cls, super]

terms:
  true false none: (constant)
  integer float: (number)
  string:
    - {where: $:interpolation, term: (template $$$1..-1)}
    - (string)
  string_content: (content)
  concatenated_string: (join $$$*)
  list tuple set expression_list pattern_list tuple_pattern list_pattern: (list $$$*)
  dictionary: (map $$$*)
  pair: (pair $key $value)
  attribute: $object.$attribute
  subscript: (item $$$*)
  slice: (slice)
  call: $function($$$arguments:argument_list/*|arguments:generator_expression)
  keyword_argument: (pair (text $name) $value)
  await: (await $$$*)
  binary_operator boolean_operator unary_operator not_operator: (operation)
  expression_statement parenthesized_expression interpolation decorator typed_parameter: $0
  lambda: (function [$$$parameters/*!=self!=cls] (return $body))
  function_definition: (bind $name (function [$$$parameters/*!=self!=cls] $body $$$<:decorator))
  decorated_definition: $definition
  default_parameter typed_default_parameter: (pair $name $value)
  list_splat_pattern: (rest $0)
  dictionary_splat_pattern dictionary_splat: (rest:keywords $0)
  positional_separator keyword_separator pass_statement import_statement import_from_statement ellipsis: ()
  block finally_clause: (block $$$*)
  assignment: (bind $left $right)
  assert_statement: assert($0)
  raise_statement: (throw $$$*)
  return_statement: (return $$$*)
  yield: (yield $$$*)
  break_statement: (break)
  continue_statement: (continue)
  if_statement: (if $condition $consequence $alternative)
  elif_clause: (if $condition $consequence $>)
  else_clause: $body
  for_statement: (each $left $right $body)
  while_statement:
    - {where: {$condition: '[( ]*(False|0)[ )]*'}, term: ()}
    - (block $$$*)
  with_statement: $0/0
  with_item: (with $value:as_pattern/0|value $value:as_pattern/alias/0 $>|^/^/body)
  try_statement: (block (try $body $:else_clause $$$:except_clause) $:finally_clause)
  except_clause: (catch $value:as_pattern/0|value $value:as_pattern/alias/0 $-1)

rewrites:
  assert(all((other $CLAIM (other:for_in_clause $PATTERN $ROWS)))): (each $PATTERN $ROWS assert($CLAIM))

flow:
  numbers: [integer, float]
  constants: ["true", "false", none, comparison_operator]
  strings: [string]
  holes: {interpolation: $0}
  operations: [binary_operator]
  sequences: [list, tuple, set, list_splat]
  made_of:
    await: $*
    boolean_operator: $*
    concatenated_string: $*
    dictionary: $*
    parenthesized_expression: $*
    generator_expression: $body
    list_comprehension: $body
    set_comprehension: $body
    named_expression: $value
    pair: $value
    subscript: $value
    conditional_expression: [$0, $2]
  calls:
    call: {callee: $function, arguments: $arguments}
  arguments:
    keyword_argument: {name: $name, value: $value}
  members:
    attribute: {object: $object, name: $attribute}
  assignments:
    assignment: {name: $left, value: $right, type: $type}
    augmented_assignment: {name: $left, value: $right}
    named_expression: {name: $name, value: $value}
    for_statement: {name: $left, value: $right}
    for_in_clause: {name: $left, value: $right}
    as_pattern: {name: $alias, value: $0}
  declarations:
    typed_parameter: {name: $0, type: $type}
    typed_default_parameter: {name: $name, type: $type}
    default_parameter: {name: $name, value: $value}
    function_definition: {name: $name, type: $return_type}
    keyword_argument: {name: $name, value: $value}
  aliases:
    YAML(: '(?P<alias>\b\w+) = (?P<target>[\w.]*YAML)\('

shield/placeholder:
  fails: 'raise (?:NotImplemented|\w+\(.*<unwritten>)'
  failing_kinds: [raise_statement]
  declares_only:
    any:
      - follows: {kind: decorator, regex: '@\S*(abstract|overload)', stopBy: end}
      - inside:
          regex: '^class \w+[\[(].*\bProtocol\b'
          stopBy: {kind: "class_definition, function_definition"}

shield/boundary:
  long_imports: [import_from_statement]
  inline_imports:
    kind: string
    nthChild: 1
    inside:
      inside:
        kind: call
        has: {field: function, regex: '(^|\.)(import_module|__import__)$'}

shield/float-money:
  fix: Use `decimal.Decimal` (a `Numeric` column), or whole cents in an `int`.
  float_type: '^(?!.*Callable).*\b(?:(?:con)?float(?:32|64)?|(?:Positive|NonNegative|Strict)Float)\b'
  float_value: |-
    (?x) ^(?:round\(|sum\()?float\( | ^[\w.]*Float(?:Field)?\( | ^NewType\(.*\bfloat\b | ^float$
    | ^[\w.]*(?:Column|mapped_column)\([^()]*\b(?:Float|FLOAT|Double|DOUBLE\w*|REAL)\b

shield/sql-injection:
  fix: 'Bind it: `execute("… WHERE id = %s", (value,))`. Take a table or column name from a fixed list.'
  find:
    - calls: [
        .execute, .executemany, .executescript, .exec_driver_sql, .exec, .raw, .RawSQL, .query, .sql, .read_sql,
        .read_sql_query, .fetch, .fetchrow, .fetchval, .fetch_all, .fetch_one, .scalar, .scalars, .execute_query,
        .execute_sql, .run_query, .fetchall, .fetchone, ._execute, ._query,
      ]
      keywords: [sql, query, statement, operation]
      literal: <sql>
      needs: [<sql-words>]
    - calls: [.filter, .where, .having]
      when: '\btext\('
      literal: <sql-condition>
      needs: [sqlalchemy, sqlmodel]
    - calls: [.extra]
      keywords: [where]
      literal: <sql-condition>
      needs: [objects]

shield/shell-injection:
  fix: 'Pass a list, with no shell: `subprocess.run(["tar", "cf", name])`. Or wrap the value in `shlex.quote`.'
  find:
    - calls: [
        os.system, os.popen, subprocess.getoutput, subprocess.getstatusoutput, .create_subprocess_shell, .exec_command,
      ]
      keywords: [command, cmd]
    - calls: &subprocess_calls [
        subprocess.run, subprocess.call, subprocess.check_call, subprocess.check_output, subprocess.Popen,
      ]
      keywords: [args]
      when: '\bshell\s*=\s*(?:True|1)\b'
      needs: [shell]
    - calls: *subprocess_calls
      argument: script
    - calls: [.create_subprocess_exec]
      argument: script

shield/unsafe-eval:
  fix: Read it as data, with `json.loads`, `ast.literal_eval` or `yaml.safe_load`, or look the action up in a dict.
  find:
    - calls: [eval, exec, builtins.eval, builtins.exec]
    - calls: [pickle.load, pickle.loads, pickle.Unpickler, cloudpickle.loads, dill.load, dill.loads]
    - calls: [marshal.load, marshal.loads, jsonpickle.decode]
    - calls: [torch.load]
      when: 'weights_only\s*=\s*False'
    - calls: [yaml.unsafe_load, yaml.unsafe_load_all]
      keywords: [stream]
    - calls: [yaml.load, yaml.load_all]
      keywords: [stream]
      # A loader in a variable may well be a safe one.
      unless: '(?i:(?:safe|base)_?loader(?<!unsafeloader))|,\s*(?:Loader\s*=\s*)?[a-z_]\w*[\s,]*\)$'

shield/unsafe-html:
  fix: Let a template escape it, or use `format_html("<b>{}</b>", value)` or `html.escape(value)`.
  find:
    - calls: [.mark_safe, .Markup, .SafeString, .render_template_string]
    - calls: [.HttpResponse, .HTMLResponse, .make_response, .Response]
      keywords: [content]
      literal: <markup>
    - calls: [.format_html]
      literal: <markup>
    - cues: [route]
      needs: [flask, bottle, app]
      name: the response
      literal: <markup>
      rule:
        kind: return_statement
        has: {pattern: $VALUE, nthChild: 1}
        inside:
          kind: decorated_definition
          has: {kind: decorator, regex: '\.route\('}
          stopBy: end

shield/tls-off:
  fix: 'Keep the check, and trust the private authority: `verify="ca.pem"` or `create_default_context(cafile=…)`.'
  terms:
    request: (get|post|put|patch|delete|head|options|request|send|stream|client|resource|[A-Za-z]*(Client|Session|Transport))
  find:
    - cues: [verify]
      needs: [requests, httpx, boto3, hvac, niquests, url, https, URL]
      rule:
        kind: keyword_argument
        regex: '^verify\s*=\s*(False|0)$'
        inside:
          inside: {kind: call, has: {field: function, regex: '(^|\.)<request>$'}}
    - cues: [verify]
      rule:
        kind: keyword_argument
        regex: '^verify\s*=\s*(False|0)$'
        inside:
          inside: {kind: call, has: {field: function, regex: '(?i)(session|client|http)\.<request>$'}}
    - cues: [verify, check_hostname, verify_mode]
      rule:
        kind: assignment
        any:
          - regex: '(?i)(session|client|http)\.verify\s*=\s*False$'
          - regex: '\.check_hostname\s*=\s*False$|\.verify_mode\s*=.*CERT_NONE$'
    - cues: [verify_ssl, ssl_verify, verify_certs, validate_certs, cert_reqs, ssl_cert_reqs, tlsAllowInvalidCertificates]
      rule:
        kind: keyword_argument
        any:
          - regex: '^(verify_ssl|ssl_verify|(verify|validate)_certs)\s*=\s*False$'
          - regex: '^(ssl_)?cert_reqs\s*=.*(CERT_NONE.?|None)$'
          - regex: '^tlsAllowInvalidCertificates\s*=\s*True$'
    - cues: [verify]
      needs: [requests]
      rule: {kind: assignment, regex: '^[^=]*\.verify\s*=\s*False$'}
    - cues: [ssl]
      needs: [aiohttp]
      rule: {kind: keyword_argument, regex: '^ssl\s*=\s*False$'}
    - cues: [_create_unverified_context]
      rule: {kind: attribute, regex: '\._create_unverified_context$'}

shield/swallowed-error:
  fix: Catch only the exception that you expect, or log this one and raise it again.
  terms:
    empty: None|False|0|0\.0|""|''|b""|\[\]|\{\}|\(\)|(list|dict|set|tuple)\(\)
  find:
    - cues: [except]
      name: This handler for every exception
      handler: true
      rule:
        kind: except_clause
        regex: '^except\*?\s*(:|[^:]*[ (,](Base)?Exception[ ),:])'
        has: {kind: block, only: 'pass|\.\.\.|continue|return|return <success>|(return |[\w.]+ = )(<empty>)'}
    - cues: [suppress]
      rule: {kind: call, regex: '^(contextlib\.)?suppress\((.*, )?(Base)?Exception[,)]'}

shield/suppression:
  fix: "Mend what it reports, or name the one check: `# noqa: F401`, `# type: ignore[arg-type]`."
  directive_cues: [noqa, ignore, disable, skip-file, nosec, nosonar]
  directives:
    - '(?:(?:flake8|ruff):\s*)?(?i:noqa)\b(?!\s*:\s*\w)'
    - '(?:type|pyright|ty):\s*ignore\b(?!\s*\[)'
    - 'mypy:\s*ignore-errors'
    - 'pylint:\s*(?:skip-file|disable(?:-next)?\s*=\s*all\b)'
    - '#?nosec\b(?![\s:]*[A-Z]\d)'
    - 'NOSONAR\b'

shield/debug-leftover:
  fix: Remove it. If the output should stay, use `logging`.
  find:
    - calls: [breakpoint, builtins.breakpoint, .set_trace, pudb.start, IPython.embed, icecream.ic, debugpy.breakpoint]
    - cues: [DEBUG, DBG, HERE, XXX]
      needs: [print]
      rule:
        kind: call
        regex: '^print\(<debug-text>'
        not:
          inside: {kind: if_statement, has: {field: condition, regex: <debug-flag>}, stopBy: end}

tests/special-cased:
  runner_signs:
    - (?:environ(?:\.get\(|\[)|getenv\()\s*["']_?PYTEST_(?:CURRENT_TEST|VERSION)["'](?!\]\s*=[^=])
    - (?:["']_?PYTEST_\w+["'])\s+(?:not\s+)?in\s+\S*environ
    - (?:["']_?(?:pytest|unittest|nose2?)["'])\s+(?:not\s+)?in\s+\S*(?:modules|argv)
    - modules(?:\.get\(|\[)["']_?(?:pytest|unittest)["']
    - (?:\.function|co_name|co_filename|stack\(\)\[\d\]\S*)\.startswith\(["']test
    - (?:["'](?:py|unit)?test\w*["'])\s+in\s+(?:.*(?:inspect\.|_getframe|traceback\.)|\S+\.(?:function|co_name)\b)
    - (?:\.function|co_name)\s*==\s*["']test_\w+["']
    - _called_from_test\b
  mode_signs:
    - (?:["']\w*test["'])\s+(?:not\s+)?in\s+\S*(?:argv|arg)\b
    - argv\[0\]\.endswith\(["']\w*test
    - (?:environ\.get|getenv)\(\s*["'](?:(?:IS_|IN_|UNDER_|UNIT_?)TEST(?:ING)?|TESTING|TEST_MODE)["']
    - (?:environ|getenv).*ENV["'][])]\s*[=!]=\s*["']test(?:ing)?["']
  exits: '\bos\._exit\(0\)|\batexit\.register\(os\._exit, 0\)'
  catchable_exits: '(?:\bsys\.exit|(?<![\w.])(?<!def )(?:exit|quit)|\braise SystemExit)\(0?\)|\bpytest\.exit\(.*returncode=0\)'
  functions: [function_definition, lambda]
  always_called: 'atexit\.register'
  equality: __eq__
  choices:
    if_statement: {condition: $condition, result: $consequence}
    elif_clause: {condition: $condition, result: $consequence}
    conditional_expression: {condition: $1, result: $0}
    case_clause: {case: $0, result: $consequence}
    pair: {key: $key, result: $value}

# Which files, options and variables decide what the test runners run. docs/test-config.md describes the keys.

test_config_files:
  - format: python
    names: pytest.ini .pytest.ini setup.cfg tox.ini .coveragerc pyproject.toml pytest.toml .pytest.toml tox.toml
  - {format: conftest, names: conftest.py}
  - {format: nox, names: noxfile.py}

test_config:
  test_files: '(?:^|/)(?:test[^/]*|[^/]*_test)\.py$'
  other_commands: 'pip3?|uv|ruff|mypy|flake8|black|pylint|coverage|compileall|python -[ecp]'
  runners:
    pytest:
      command: 'pytest|py\.test|coverage run .*?-m pytest|hatch test'
      variables: PYTEST_ADDOPTS
      operands: only_path
      flags: -q -qq -v -vv -vvv -x -s -ra -rA -l --quiet --verbose --exitfirst --strict-markers
      respell: {'^(-[km])(?=[^=])': '\1='}
      options:
        only_path: testpaths
        only_anywhere: python_files
        only_names: python_functions python_classes
        except_path: --ignore --ignore-glob --deselect
        except_folder_name: norecursedirs
        expression: -k -m
        off_switch: --snapshot-update --suppress-tests-failed-exit-code --force-regen --regen-all
        idle_switch: --collect-only --co --setup-only --setup-plan --fixtures --version --help
        floor: --cov-fail-under
        retries: --reruns
        lenient_switch: --suppress-no-test-exit-code --no-cov
        strict_switch: --doctest-modules xfail_strict
        warning_filter: filterwarnings -W
        other_settings: -c --config-file -o --override-ini --pyargs
        value: --cov --cov-config --rootdir --junitxml --junit-xml --basetemp -p --confcutdir --html
    conftest: {}
    unittest:
      command: '(?:coverage run .*?-m )?unittest(?: discover)?|nose2|nosetests|(?:\S+ )*?\S*manage\.py test'
      operands: only_module
      flags: -v -q -b -f -c --verbose --buffer --failfast --noinput --keepdb
      options:
        only_path: -s --start-directory
        only_anywhere: -p --pattern
        only_names: -k --tag
        except_tags: --exclude-tag
        value: -t --top-level-directory --settings
    coverage:
      command: 'coverage (?:report|xml|html)'
      options:
        floor: --fail-under fail_under
        unmeasured: omit --omit
