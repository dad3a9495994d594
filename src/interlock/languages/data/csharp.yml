title: C#
endings: {.cs: csharp}
comments: [comment]
strings: [string_literal, verbatim_string_literal, raw_string_literal]
may_be_empty: [compilation_unit, raw_string_content]
extension: csharp

custom_shields:
  names: {'c#': csharp}
  frames: ["class C { void f() {\nCODE;\n} }", "class C {\nCODE\n}"]

syntax:
  comments:
    - line_comment
    - block_comment
    # Each branch of an `#if` may open the same bracket, so only the first is read. Other directives hold free text.
    - '(?m:^)[ \t]*#[ \t]*el(?:se|if)\b(?:(?!#[ \t]*if\b)[\s\S]|#[ \t]*if\b[\s\S]*?#[ \t]*endif)*?#[ \t]*endif.*'
    - '(?m:^)[ \t]*#.*'
  strings:
    - '\$*(?P<quotes>"{3,}+)[\s\S]*?(?P=quotes)'
    - '(?:\$@|@\$)"(?:[^"{]++|""|\{\{|\{(?:[^{}"'']++|"(?:[^"\\]|\\.)*+"|''\\?.''|''|\{[^{}]*+\})*+\})*+"'
    - '\$"(?:[^"\\{\n]++|\\.|\{\{|\{(?:[^{}"''@]++|@"[^"]*+"|"(?:[^"\\]|\\.)*+"|''\\?.''|[''@]|\{[^{}]*+\})*+\})*+"'
    - '@"(?:[^"]++|"")*+"'
    - '(?!"{3})"(?:[^"\\\n]++|\\.)*+"'
    - single_quoted
  unclosed: ['(?:/\*|"{3}|@")[\s\S]*', '["''].*']
  impossible: [missing_operand]
  semicolons: true
  preprocessor: true
  not_code: '(?ms).*?^[ \t]*(?://)?#[ \t]*if\b'  # only a build, or `dotnet new`, knows which branches go together

paths:
  tests: >-
    (?x) / (?: [^/]*? (?: Tests | \.Test | (?:Unit|Integration)Test | \.Specs | \.Test(?:ing|Utils|Utilities|Helpers) )
    (?:\.[^/]+)? | Test(?:Data)? | [^/]*[._-]tests? ) / .* \.cs$ | Tests\.cs$ | [a-z\d]Test\.cs$
  test_start: '\[(?:\w*Fact|\w*Theory|Test|TestCase|\w*TestMethod)\b[\s\S]{0,300}?\b(?:void|Task) (\w+)'

definitions:
  kinds:
    method_declaration: function
    constructor_declaration: function
    local_function_statement: function
    operator_declaration: function
    accessor_declaration: function
    lambda_expression: function
    anonymous_method_expression: function
    class_declaration: class
    struct_declaration: class
    interface_declaration: class
    enum_declaration: class
    record_declaration: class
    delegate_declaration: type
  name: $self:accessor_declaration/name|name|operator
  owner: $self:accessor_declaration/^/^/name
  body: $body|:block
  parameters: $parameters/:parameter:identifier|:parameter_list/:parameter
  parameter: {type: $type, optional: '$:=', rest: $self:identifier}
  returns: $returns|type
  async: $:modifier=async
  fields:
    - {kind: variable_declarator property_declaration event_declaration enum_member_declaration}
    - {kind: parameter, where: $^/^:record_declaration}

branches:
  kinds: [if_statement, for_statement, foreach_statement, while_statement, do_statement, catch_clause, switch_section]
  default: 'default\b|case\b[^:]*:\s*$'  # labels that share a body are one branch
  words: '(?:if|for|foreach|while|catch|case)\b'

imports:
  separator: .
  drops_prefix: true
  statements:
    - {kind: using_directive, where: $name, path: [$-1], alias: $name}
    - {kind: using_directive, module: $-1, name: '*'}

# xUnit, NUnit and MSTest
outline:
  - # MSTest reads a class with no `[TestClass]` only through its subclasses
    is: suite
    kind: class_declaration record_declaration struct_declaration
    where: {$body/*/:attribute_list/*/name: &mstest '([\w.]+\.)?\w*TestMethod(Attribute)?'}
    unless: {$:attribute_list/*/name|:modifier: '([\w.]+\.)?\w*TestClass(Attribute)?|partial'}
    marks: [$:attribute_list/*, '$^:preproc_if/condition', '$^/^:namespace_declaration/^:preproc_if/condition']
    bases: '$:base_list/0 ~ ^[\w.]+'
    abstract: $self
  - is: suite
    kind: class_declaration record_declaration struct_declaration interface_declaration
    marks: [$:attribute_list/*, '$^:preproc_if/condition', '$^/^:namespace_declaration/^:preproc_if/condition']
    bases: '$:base_list/0 ~ ^[\w.]+'
    abstract: $self:interface_declaration|:modifier=abstract
    parameters: $:parameter_list/*|body/:constructor_declaration/parameters/*
  - is: test
    kind: method_declaration
    where:
      $:attribute_list/*/name: >-
        ([\w.]+\.)?(\w*(Fact|Theory|TestMethod)|Test|TestCase|TestCaseSource|(Unity|Avalonia)Test|Property)(Attribute)?
    line: $name
    marks:
      - $:attribute_list/*
      - $^:preproc_if/condition
      - $parameters/*/:attribute_list/*
    hidden:
      its class is not public:  # NUnit does not mind
        $:attribute_list/*/name: '([\w.]+\.)?\w*(Fact|Theory|TestMethod)(Attribute)?'
        $^/^:class_declaration: true
        $^/^/:modifier=public|^/^/:modifier=partial|^/^/:modifier=abstract: false
      it is not public: {$:attribute_list/*/name: *mstest, $:modifier=public: false}
      it is static: {$:attribute_list/*/name: *mstest, $:modifier=static: true}
      it is `async void`: {$:attribute_list/*/name: *mstest, $:modifier=async: true, $returns: void}
      it is not compiled: {$^:preproc_else/^/condition: 'true'}
  - {is: mark, kind: global_attribute, value: $:attribute}
  - is: helper  # a project's own `[Fact]`, which may set `Skip`
    kind: constructor_declaration
    where: {$^/^/:base_list/0: '\w*(Fact|Theory)Attribute'}
    name: '$name ~ (\w+?)(?:Attribute)?$'
  - is: helper  # the rows of a `[ClassData]` go by the name of their class
    kind: constructor_declaration
    where: {$^/^/:base_list/0: 'TheoryData\b.*'}
  - {is: helper, kind: method_declaration, where: {$name: GetEnumerator, $body: true}, name: $^/^/name}
  - {is: before, kind: constructor_declaration}
  - {is: before, kind: method_declaration, where: {$name: InitializeAsync}, name: $name}
  - is: before
    kind: method_declaration
    where: {$:attribute_list/*/name: '([\w.]+\.)?((OneTime)?SetUp|(Test|Class)Initialize)(Attribute)?'}
    name: $name
  - {is: after, kind: method_declaration, where: {$name: 'Dispose(Async)?', $parameters/*: false}, name: $name}
  - is: after
    kind: method_declaration
    where: {$:attribute_list/*/name: '([\w.]+\.)?((OneTime)?TearDown|(Test|Class)Cleanup)(Attribute)?'}
    name: $name
  - {is: helper, kind: method_declaration}
  - {is: helper, kind: variable_declarator, value: $1}
  - {is: helper, kind: property_declaration, value: '$value:arrow_expression_clause/0|value|accessors/*/body/^'}
  - is: enter
    kind: namespace_declaration declaration_list field_declaration variable_declaration preproc_if preproc_elif
      preproc_else ERROR
  - {is: ignore}

marks:
  $CONDITION:name:operator:constant: (skip (not $CONDITION))  # of an `#if`
  '*Fact|*Theory(Skip=null)': ()
  '*Fact|*Theory(SkipUnless|SkipWhen=$CONDITION)': (skip $MARK)
  InlineData|TestCase|DataRow(Explicit=true, $$$CELLS): (row (skip true) $$$CELLS)
  TestCase(Ignore|IgnoreReason=$WHY, ExpectedResult=$RESULT, $$$CELLS): (row (skip true) $$$CELLS $RESULT)
  InlineData|TestCase|DataRow(Skip|Ignore|IgnoreReason|IgnoreMessage=$WHY, $$$CELLS): (row (skip true) $$$CELLS)
  '*(Skip|Ignore|IgnoreReason|IgnoreMessage=$WHY)': (skip true)
  '*(Explicit=true)': (skip true)
  Ignore|Explicit|Skip: (skip true)
  Platform|Culture|*Condition|SkipOn*|SkipIf*|SkipWhen*|SkipUnless*|ActiveIssue|Conditional: (skip $MARK)
  Test|TestCase(ExpectedResult=$RESULT, $$$CELLS): (row $$$CELLS $RESULT)
  InlineData|TestCase|DataRow|Arguments($$$CELLS): (row $$$CELLS)
  MemberData($SOURCE:text, MemberType=$OWNER): (spread $OWNER.$SOURCE)
  DynamicData($SOURCE:text, $OWNER:name): (spread $OWNER.$SOURCE)
  MemberData|TestCaseSource|DynamicData|MethodDataSource($SOURCE:text): (spread (name $SOURCE))
  TestCaseSource($OWNER, $SOURCE:text): (spread $OWNER.$SOURCE)
  ClassData|TestCaseSource($OWNER:name): (spread $OWNER.$OWNER)
  Values|CombinatorialValues($PARAMETER, $FIRST, $$$REST): (cases $PARAMETER [$FIRST $$$REST] $TEST)
  ValueSource($PARAMETER, $SOURCE:text): (cases $PARAMETER (name $SOURCE) $TEST)
  TestFixture($FIRST, $$$CELLS): (row $FIRST $$$CELLS)
  Fact|Theory|SkippableFact|SkippableTheory: ()
  '*Fact|*Theory': (block $MARK)
  ExpectedException(AssertFailedException): raises(Exception)
  ExpectedException($TYPE): raises($TYPE)

# With FluentAssertions, Shouldly, Moq, NSubstitute and FakeItEasy. The names in lower case come from `rewrites`.
assertions:
  namespaces: Assert ClassicAssert CollectionAssert StringAssert FileAssert DirectoryAssert Should
  openers: That expect verify
  matcher_prefixes: should
  expected_first: true
  subject_last: contains HasCount
  is_typed: true
  fails: Assert.Fail ClassicAssert.Fail
  skips: Assert.Skip Assert.Ignore Assert.Inconclusive SkipException IgnoreException InconclusiveException
    AssertInconclusiveException
  assumes: {SkipWhen: true, SkipUnless: false}
  catches_failure: Exception XunitException AssertionException AssertFailedException ShouldAssertException
    EqualException NotEqualException TrueException FalseException NullException NotNullException SameException
    ContainsException DoesNotContainException EmptyException NotEmptyException SingleException IsTypeException
    ThrowsException MultipleAssertException MockException
  catchers: catching
  promises: unawaited
  mocks: thenReturn
  shares_folder: true
  project_files: NAME.cs NAMEAttribute.cs *Extensions.cs *Assertions.cs

matchers:
  ShouldAllBe: ShouldBeAll
  ShouldHaveSingleItem: ShouldBeSingle
  ShouldMatchApproved: ShouldMatchSnapshot
  ((?:Should)?(?:Not)?Be)NullOr(?:Empty|WhiteSpace): \1Empty
  ((?:Should)?(?:Not)?Be)InRange: \1Between
  ((?:Should)?(?:Not)?Contain)(?:Key|EquivalentOf): \1
  ((?:Not)?Match)Regex: \1
  Throws(?:Exactly|Exception)(?:Async)?: Throws
  HaveValue: NotBeNull
  NotHaveValue: BeNull
  (Are(?:Not)?)Equivalent: \1Members

self: [this, base]

terms:
  boolean_literal null_literal: (constant)
  integer_literal real_literal: (number)
  string_literal character_literal: (string)
  verbatim_string_literal: (string:raw)
  interpolated_string_expression: (template $$$:string_content:escape_sequence:interpolation)
  string_content escape_sequence: (content)
  interpolation: $1
  default_expression: default
  predefined_type:  # each keyword is another name for a class
    - {where: {$self: object}, term: Object}
    - {where: {$self: string}, term: String}
    - {where: {$self: bool}, term: Boolean}
    - {where: {$self: int}, term: Int32}
    - {where: {$self: long}, term: Int64}
    - {where: {$self: double}, term: Double}
    - {where: {$self: decimal}, term: Decimal}
    - {where: {$self: char}, term: Char}
    - {where: {$self: byte}, term: Byte}
    - (name)
  qualified_name alias_qualified_name: $name
  member_access_expression:
    # A chain goes on from what an assertion hands over: the only item, the error, or its subject.
    - where: {$name: 'Which|Subject', $expression/function/name: ContainSingle}
      term: (item $expression 0)
    - where: {$expression/function/name: ShouldHaveSingleItem}
      term: (item $expression 0).(name $name '\w+')
    - where: {$name: 'Which|Subject|WhoseValue', $expression: '.*\.Should\(\).*'}
      term: (await $expression)
    - where: {$name: And, $expression/function/name: 'Throw.*|With[A-Z].*'}
      term: (await $expression)
    - where: {$expression/function/name: 'Should[A-Z].*'}
      term: (await $expression).(name $name '\w+')
    - where: {$name: 'Count|Length'}
      unless: {$expression: '(Has|Is|Does|Throws)\b.*'}
      term: $expression.length
    - $expression.(name $name '\w+')
  conditional_access_expression:
    - {where: {$1/name: 'Count|Length'}, term: $condition.length}
    - {where: $:member_binding_expression, term: $condition.(name $1/name '\w+')}
    - (item $condition $1/0)
  element_access_expression: (item $expression (one $$$subscript/*))
  generic_name:
    - {where: $^:invocation_expression, term: $0}
    - (item $0 (one $$$1/*))
  argument attribute_argument:
    - {where: {$name: 'expected\w*|actual\w*|condition|collection|delta'}, term: $-1}
    - {where: $name, term: (pair (text $name) $-1)}
    - $-1
  argument_list: (one $$$*)
  attribute:
    - {where: $^/^:parameter/^/^/:attribute_list/*/name=Sequential, term: ()}  # its values are not combined
    - {where: $^/^:parameter, term: '$name($^/^/name, $$$:attribute_argument_list/*)'}
    - (name $name '(\w+?)(?:Attribute)?(?:<.*)?$')($$$name:generic_name/1/*, $$$:attribute_argument_list/*)
  object_creation_expression:
    - {where: $initializer/*!assignment_expression, term: $initializer}
    - {where: {$type: '(List|TheoryData)<.*', $arguments/*: false}, term: '[]'}
    - {where: {$type: '(TestCaseData|TheoryDataRow)\b.*'}, term: '[$$$arguments/* $$$initializer/*]'}
    - (name $type '(\w+)(?:<.*)?$')($$$arguments/*, $$$initializer/*)
  implicit_object_creation_expression:  # it is of the type that it is declared with
    - {where: $:initializer_expression/*!assignment_expression, term: $:initializer_expression}
    - {where: {$^/^/type: 'List<.*', $0/*: false}, term: '[]'}
    - where: $^:variable_declarator:arrow_expression_clause:property_declaration
      term: >-
        (name $^:property_declaration/type|^/^/type|^/^/returns '(\w+)(?:<.*)?\??$')($$$0/*,
        $$$:initializer_expression/*)
    - New($$$0/*, $$$:initializer_expression/*)
  anonymous_object_creation_expression:
    - {where: {$self: 'new\s*\{(\s*\w+\s*=(?:[^,(){}]|\([^()]*\))+,?)*\s*\}'}, term: (pairs $$$*)}
    - (list $$$*)
  initializer_expression collection_expression tuple_expression tuple_pattern: (list $$$*)
  array_creation_expression:
    - {where: $:initializer_expression, term: $:initializer_expression}
    - Array($type)
  binary_expression unary_expression prefix_unary_expression: (operation)
  postfix_unary_expression:
    - {where: {$self: '.*!'}, term: $0}
    - (operation)
  is_expression: (operator:instanceof $0 $1)
  await_expression: (await $0)
  parenthesized_expression as_expression checked_expression ref_expression typeof_expression: $0
  collection_element expression_element constant_pattern nullable_type finally_clause: $0
  implicit_array_creation_expression cast_expression declaration_expression lock_statement: $-1
  arrow_expression_clause: (return $0)
  method_declaration:
    # NUnit compares what a test returns with the last cell of its row.
    - where: {$:attribute_list/*/name: 'Test|TestCase|TestCaseSource'}
      unless: {$returns: 'void|(\w+\.)*(Value)?Task|IEnumerator'}
      term: (function [$$$parameters/:parameter ExpectedResult] Assert.Equal(ExpectedResult, (function [] $body)()))
    # A table reads the same from a method as from a property.
    - where:
        $returns: '.*(TheoryData|TestCaseData|object\??\[\]).*|IEnumerable'
        $parameters/*: false
      term: (function [] $body)()
    - where: $parameters/0/:modifier=this  # an extension method
      term: >-
        (function [(name '@this') $$$parameters/1..:parameter]
        (block (bind $parameters/0/name (name '@this')) $body))
    - {where: $parameters/name, term: '(function [$$$parameters/:parameter (rest $parameters/name)] $body)'}
    - (function [$$$parameters/*] $body)
  constructor_declaration:
    - {where: {$^/^/:base_list/0: 'TheoryData\b.*'}, term: '[$$$body/*/0/function=Add/^/arguments]'}
    - (function [] $body)
  accessor_declaration: (function [] $body)()
  local_function_statement: (bind $name (function [$$$parameters/*] $body))
  lambda_expression: (function [$$$parameters:implicit_parameter|parameters/*] (body $body))
  anonymous_method_expression: (function [$$$parameters/*] $:block)
  parameter:
    - {where: {$self: '[^\[]*=.*'}, term: (pair $name $-1)}
    - $name
  block:
    - {where: $:yield_statement/0, term: '(block $$$*!yield_statement (return [$$$:yield_statement/0]))'}
    - where: {$^/returns|^:accessor_declaration/^/^/type: 'TheoryData\b.*', $*/0/function/name=Add: true}
      term: (block $$$*!expression_statement!return_statement (return [$$$*/0/function/name=Add/^/^/arguments]))
    - (block $$$*)
  local_declaration_statement: $:variable_declaration
  variable_declaration: (block $$$:variable_declarator)
  variable_declarator:
    - {where: {$^/^: '(await\s+)?using\b.*'}, term: (bind:typed $0 $1)}
    - (bind $0 (first $1 null))
  assignment_expression:
    - {where: {$left=Skip: true, $^^:class_declaration/:base_list/0: '\w*(Fact|Theory)Attribute'}, term: (skip true)}
    - {where: {$^:initializer_expression: true, $left:identifier: true}, term: (pair (text $left) $right)}
    - {where: $^:initializer_expression, term: (pair $left/0 $right)}
    - (update)
  using_statement preproc_else: (block $$$*)
  throw_statement throw_expression: (throw $$$*)
  return_statement: (return $$$*)
  yield_statement: (yield $$$*)
  break_statement: (break)
  continue_statement: (continue)
  if_statement: (if $condition $consequence $alternative)
  preproc_if preproc_elif: (if $condition (block $$$1..!preproc_elif!preproc_else) $alternative)
  preproc_region preproc_endregion preproc_pragma preproc_nullable empty_statement: ()
  switch_statement: (switch $value $$$body/*)
  switch_section:
    - {where: {$self: 'default\b.*'}, term: (pair () (block $$$*!break_statement))}
    - (pair $0 (block $$$1..!break_statement))
  foreach_statement: (each $left $right $body)
  for_statement while_statement do_statement: (loop $body)
  try_statement: (block (try $body () $$$:catch_clause) $:finally_clause)
  catch_clause: (catch $:catch_declaration/type $:catch_declaration/name $body)

rewrites:
  $X.ConfigureAwait($$$): $X
  $X.GetAwaiter().GetResult(): $X
  $X.ToString|ToList|ToArray|AsEnumerable(): $X
  object(): Object()
  string($$$ARGUMENTS): String($$$ARGUMENTS)
  String.Empty: "''"
  Array|Enumerable.Empty($$$): '[]'
  $ROWS.Take($COUNT): $ROWS.take($COUNT)
  $ROWS.Skip($COUNT:number): $ROWS.skip($COUNT)
  $X.First|Single(): (item $X 0)
  $X.Any(): (operator:> $X.length 0)
  $X.Any($TEST:function): (operator:in $TEST $X)
  $X.length($TEST:function): $X.Where($TEST).length
  $X.Equals($Y): (operator:== $X $Y)
  $X:name:member:call:item.IsSuccessStatusCode: $X.StatusCode
  $X.EnsureSuccessStatusCode(): Assert.True($X.StatusCode)
  Console|Debug|Trace|TestContext|output|_output.Write*($$$X): print($$$X)
  Math.Abs($X): abs($X)
  # xUnit
  Assert.All($ROWS, $CHECK:function): (iterate $ROWS $CHECK)
  Assert.Contains($ITEMS, $TEST:function): Assert.Contains($TEST, $ITEMS)
  Assert.DoesNotContain($ITEMS, $TEST:function): Assert.DoesNotContain($TEST, $ITEMS)
  Assert.NotEmpty($ITEMS.Where($TEST)): Assert.Contains($TEST, $ITEMS)
  Assert.Empty($ITEMS.Where($TEST)): Assert.DoesNotContain($TEST, $ITEMS)
  Assert.Single($ITEMS, $TEST:function): Assert.Single($ITEMS.Where($TEST))
  Assert.InRange($X, $LOW, $HIGH): expect($X).toBeBetween($LOW, $HIGH)
  Assert.Equal($EXPECTED, $X, ignore*=true, $$$): expect($X).toHaveMembers($EXPECTED)
  Record.Exception*((function $NONE (return $ACTION))): (raised $ACTION)
  $CONDITION.ToProperty(): Assert.True($CONDITION)  # FsCheck
  Skip.If($CONDITION, $$$): SkipWhen($CONDITION)
  Skip.IfNot($CONDITION, $$$): SkipUnless($CONDITION)
  Assert.SkipWhen($CONDITION, $$$): SkipWhen($CONDITION)
  Assert.SkipUnless($CONDITION, $$$): SkipUnless($CONDITION)
  # NUnit and MSTest
  Assume.That($CONDITION): SkipUnless($CONDITION)
  Assume.That($$$ARGUMENTS): SkipUnless(holds($$$ARGUMENTS))
  Assert.Pass($$$): (return)
  Assert.Warn($$$X): print($$$X)
  Assert.EnterMultipleScope(): ()
  Assert.MultipleAsync($CHECKS): Assert.Multiple($CHECKS)
  Assert.Catch*($$$ARGUMENTS): Assert.Throws($$$ARGUMENTS)
  CollectionAssert.Contains($ITEMS, $ITEM, $$$): Assert.Contains($ITEM, $ITEMS)
  CollectionAssert.DoesNotContain($ITEMS, $ITEM, $$$): Assert.DoesNotContain($ITEM, $ITEMS)
  StringAssert.$METHOD($X:name:member:call:item, $PART:text, $$$): Assert.$METHOD($PART, $X)
  (list $$$CELLS).Returns($RESULT): '[$$$CELLS $RESULT]'
  $ROW:list.Set*($$$): $ROW
  $ROW:list.Ignore|Explicit($$$): (skip true)
  # FluentAssertions and Shouldly
  $X.Should().Equal($FIRST, $SECOND:number:text, $$$REST): $X.Should().Equal([$FIRST $SECOND $$$REST])
  $X.Should().HaveCountGreaterThan($COUNT, $$$): $X.length.Should().BeGreaterThan($COUNT)
  $X.Should().HaveCountGreaterThanOr*|HaveCountGreaterOr*($COUNT, $$$): $X.length.Should().BeGreaterOrEqualTo($COUNT)
  $X.Should().AllSatisfy($CHECK:function, $$$): (iterate $X $CHECK)
  $THROWS:call.WithMessage($MESSAGE, $$$): (await $THROWS).Should().Contain($MESSAGE)
  $X.Invoking|Awaiting((function [$PARAMETER] (return $SAME.$METHOD($$$ARGUMENTS)))): $X.$METHOD($$$ARGUMENTS)
  $X.ShouldBe($EXPECTED, $DISTANCE:number, $$$): $X.ShouldBeClose($EXPECTED, $DISTANCE)
  $X.ShouldBe($EXPECTED, tolerance=$DISTANCE, $$$): $X.ShouldBeClose($EXPECTED, $DISTANCE)
  $X.Should().ContainSingle($TEST:function, $$$): $X.Where($TEST).Should().ContainSingle()
  Verify($$$X): Assert.Verify($$$X)  # a snapshot, unless a helper has that name
  Verifier.Verify($$$X): Assert.Verify($$$X)
  # Mocks
  It|Arg.IsAny|Any($$$): any()
  Times.Once: times(1)
  Times.Never: times(0)
  Times.AtLeastOnce: atLeast(1)
  Times.AtMostOnce: atLeast(0)
  Times.Exactly($COUNT): times($COUNT)
  Times.AtLeast($COUNT): atLeast($COUNT)
  Times.AtMost($COUNT): atLeast(0)
  times($COUNT)(): times($COUNT)
  atLeast($COUNT)(): atLeast($COUNT)
  $MOCK.Verify*($CALL:function): $MOCK.Verify($CALL, atLeast(1))
  $MOCK.Verify*((function $P (return $IT.$METHOD($$$ARGUMENTS))), $TIMES, $$$): >-
    verify($MOCK, $TIMES).$METHOD($$$ARGUMENTS)
  $MOCK.Verify*($USE:function, $TIMES, $$$): verify($MOCK, $TIMES).use($USE)
  $MOCK.Verify|VerifyAll(): expect($MOCK).toMeetItsSetups()
  $MOCK.VerifyNoOtherCalls(): expect($MOCK).toHaveNoOtherCalls()
  $MOCK.Received(): verify($MOCK, atLeast(1))
  $MOCK.Received($COUNT): verify($MOCK, times($COUNT))
  $MOCK.DidNotReceive(): verify($MOCK, times(0))
  $MOCK.ReceivedWithAnyArgs().$METHOD($$$): verify($MOCK, atLeast(1)).$METHOD()
  $MOCK.ReceivedWithAnyArgs($COUNT).$METHOD($$$): verify($MOCK, times($COUNT)).$METHOD()
  $MOCK.DidNotReceiveWithAnyArgs().$METHOD($$$): verify($MOCK, times(0)).$METHOD()
  verify($MOCK, times(0)).$METHOD($$$): verify($MOCK, never()).$METHOD()
  $CALL.MustNotHaveHappened(): $CALL.happened(never())
  $CALL.MustHaveHappenedOnceExactly(): $CALL.happened(times(1))
  $CALL.MustHaveHappenedTwiceExactly(): $CALL.happened(times(2))
  $CALL.MustHaveHappened($COUNT, Times.Exactly): $CALL.happened(times($COUNT))
  $CALL.MustHaveHappened*($$$): $CALL.happened(atLeast(1))
  A.CallTo((function $P (return $MOCK.$METHOD($$$ARGUMENTS)))).happened($TIMES): >-
    verify($MOCK, $TIMES).$METHOD($$$ARGUMENTS)
  $CALL.happened($TIMES): verify($CALL, $TIMES).use()
  $MOCK.Setup((function $P (return $IT.$METHOD($$$ARGUMENTS)))).Returns*($$$ANSWER): >-
    when($MOCK.Object.$METHOD($$$ARGUMENTS)).thenReturn($$$ANSWER)
  $MOCK.$METHOD($$$ARGUMENTS).Returns($$$ANSWER): when($MOCK.$METHOD($$$ARGUMENTS)).thenReturn($$$ANSWER)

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
    implicit_object_creation_expression: {callee: $^:variable_declarator/^/type, arguments: $:argument_list}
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
          - has: {field: left, regex: 'Certificate(Custom)?ValidationCallback$'}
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
      name: "`#pragma warning disable`"
      rule: {kind: preproc_pragma, regex: '^#\s*pragma\s+warning\s+disable\s*(//.*\s*)?$'}

shield/debug-leftover:
  fix: Remove it. If the output should stay, use `ILogger`.
  find:
    - cues: [Debugger]
      rule:
        kind: invocation_expression
        regex: '^(System\.Diagnostics\.)?Debugger\.(Break|Launch)\(\)'
        not:  # a way into the debugger that the program offers
          any:
            - inside: {kind: if_statement, has: {field: condition, regex: <debug-flag>}, stopBy: end}
            - inside: {kind: method_declaration, has: {field: name, regex: <debug-flag>}, stopBy: end}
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

# Which files, options and variables decide what the test runners run. docs/test-config.md describes the keys.

test_config_files:
  - {format: xml, runner: dotnet, names: '*.runsettings', variants: '[^.]'}
  - {format: xml, runner: dotnet, names: '*Tests.csproj *Test.csproj *Specs.csproj'}
  # Any other project may leave out the directory of a test project that is inside it.
  - {format: xml, runner: dotnet, names: '*.csproj', words: Test.Sdk xunit NUnit MSTest TUnit IsTestProject}
  - format: text
    runner: dotnet
    names: '*.sln *.slnx'
    variants: '.'
    patterns:
      only_project: '(?P<setting>Project)\b.*"(?P<value>[^"]+\.\w+proj)"'

test_config:
  test_files: '(?:Tests?|Specs?|Facts|Should)\.(?:cs|fs|vb)$|(?:[Tt]ests?|Specs)/.*\.cs$'
  tag: '(?:trait|category)\([^\n]*\bNAME\b'
  other_commands: 'dotnet (?:restore|build|clean|format|publish|pack|tool|nuget|workload|--\w+)|nuget'
  runners:
    dotnet:
      command: 'dotnet (?:vs)?test'
      operands: only_project
      flags: --no-build --no-restore --nologo --blame --blame-crash --blame-hang
      # MSBuild's properties, and the run settings after `--`, are read as options.
      respell: {'^[/-]p(?:roperty)?:': '--', '^(?:\w+\.)+(\w+=)': '--\1'}
      options:
        only_project: --project
        except_items: Compile.Remove
        conditions: --filter *TestCaseFilter NUnit.Where --Where
        only_names: --filter-class --filter-method --filter-namespace --filter-trait
        except_tags: --filter-not-class --filter-not-method --filter-not-namespace --filter-not-trait
        idle_switch: -t --list-tests --help
        on_switch: '*IsTestProject'
        adapter: PackageReference.Include Project.Sdk
        ignored_status: --ignore-exit-code
        floor: '*Threshold'
        retries: --retry-failed-tests
        settings_file: -s --settings
        value: --results-directory -o --output -l --logger --collect --solution --test-adapter-path
