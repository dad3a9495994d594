"""The words of the test frameworks.

They mostly agree: `assertEqual`, `toEqual`, `isEqualTo` and `assert_eq!` all have the stem `equal` or `eq`. So one
table of stems serves every language, and a `Dialect` holds the little that differs.
"""

import re
from collections.abc import Mapping
from functools import cache

from interlock.model.terms import Term


def words(spaced: str) -> frozenset[str]:
    return frozenset(spaced.split())


# A meaning is `[not] relation [constant]`, of the subject or of `its` member. `;` joins several.
_STEMS = {
    "equal": "eq eql equal equals equalvalues same exactly identical sequenceequal listequal dictequal tupleequal "
    "setequal multilineequal arrayequal arrayequals iterableequals containsexactly containsexactlyelements "
    "containsexactlyelementsin frameequal seriesequal jsoneq yamleq eqnice text value url title string equaltype "
    "message withmessage equalerror equalcomparing "
    "equivalent",
    "not equal": "ne neq",
    "snapshot": "matchsnapshot matchinlinesnapshot snapshot",
    "members": "countequal elementsmatch containsexactlyinanyorder containsinanyorder containsonly members consist "
    "containsexactlyinanyorderelements "
    "matcharray containexactly containexactlyinanyorder equalscanonicalizing equalcanonicalizing",
    "near": "almostequal almostequals close closeto isclose allclose indelta inepsilon approximately approxeq "
    "relativeeq absdiffeq arrayalmostequal equalswithdelta equalwithdelta",
    "truthy": "ok truthy",
    "not truthy": "falsy falsey",
    "equal true": "true",
    "equal false": "false",
    "equal null": "none null nil undefined nullvalue absent",
    "not equal null": "defined exist exists some present error err occurred",
    "equal zero": "zero",
    "size": "len length size count",
    "size zero": "empty",
    "size one": "single containsingle",
    "contains": "contain contains include includes match matches regex regexp regexpmatches startswith endswith prefix "
    "suffix containsstring containequal containtext matchobject subset item items key containskey containsentry "
    "entry containsall containsatleast containsubstring containelement textcontent errorcontains partialequal "
    "messagecontaining messagestartingwith withmessagecontaining startwith endwith stringstartswith "
    "stringendswith stringcontainsstring arraykey matchesregularexpression content",
    "in": "in oneof anyof",
    "above": "greater above gt",
    "at-least": "greaterequal greaterorequal least atleast gte ge",
    "not at-least": "less below lt",
    "not above": "lessequal lessorequal most atmost lte le",
    "above zero": "positive",
    "not at-least zero": "negative",
    "between": "between within",
    "type": "instance isinstance instanceof type typeof exactlyinstance erroras kind instancetype "
    "assignable assignablefrom",
    "raises": "raises raisesregex raisesregexp raisesmessage throw throws throwerror throwsexactly thrownby rejects "
    "rejected rejectedwith panics panicswithvalue panicswitherror warns warnsregex deprecatedcall raise "
    "raiseerror raiseexception throwserror throwsexception throwsany throwany throwexactly fails failswith exception "
    "exceptionmessage exceptionmessagematches",
    "property": "property attribute",
    "its call_count truthy": "called awaited",
    "its call_count equal": "calledtimes callcount",
    "its call_count equal one": "calledonce awaitedonce",
    "its call_count truthy; its call_args arguments": "calledwith awaitedwith lastcalledwith calledwithexactly",
    "its call_count equal one; its call_args arguments": "calledoncewith awaitedoncewith calledexactlyoncewith",
    "its call_count truthy; its call_args contains": "anycall anyawait calls",
}
_MEANINGS = {stem: meaning for meaning, stems in _STEMS.items() for stem in stems.split()} | {"": "equal"}
_FILLERS = words(
    "assert debug prop django to be been is are have has should than that strict deep of a an as does expect "
    "refute must wont async"
)
_NEGATIONS = words("not no non never refute wont")

BOOLEAN_CALLS = words(
    "equals Equal DeepEqual eq isEqual deepEquals isclose allclose isinstance contains Contains includes contains_key "
    "containsKey startswith startsWith starts_with HasPrefix endswith endsWith ends_with HasSuffix isEmpty is_empty "
    "is_none is_some isPresent isNull nonNull Equals SequenceEqual"
)
"""Calls that, inside a condition, mean what the matcher of the same name does."""
CHAIN_FILLERS = words(
    "to be been is that which and has have with at of same but does still also deep own nested resolves eventually "
    "should withmessagethat hasmessagethat inorder soft usingrecursivecomparison"
)
"""Links of a chain that say nothing if they are given no arguments, in lower case."""
CHAIN_REMARKS = words("as describedAs withFailMessage overridingErrorMessage soft")
MATCHER_TAKERS = {"to": False, "should": False, "tonot": True, "notto": True, "shouldnot": True}
"""Links whose argument is a matcher, in lower case with no `_`, and whether they negate it."""
MATCHER_ROOTS = words("Is Has Does Throws Contains")
"""Objects that start a matcher which is itself a chain."""
IMPLICIT_SUBJECT = "is_expected"
BOOKKEEPING = words("assertions hasAssertions assertAll assertSoftly assertTimeout Multiple New plan")
"""Calls that are named like assertions, and assert nothing themselves."""
ITEM_MATCHERS = ("containsExactly", "containsOnly", "containsIn", "contain_exactly")
"""How the matchers start whose arguments are the items of one expected list."""
CHAIN_ENDS = words("extract returnResult get_output")
LENGTHS = words("len length size Len")
CONVERSIONS = words(
    "str String toString to_string to_owned into clone as_str as_ref as_slice to_vec iter into_iter unwrap expect "
    "unwrap_err expect_err getMessage Error"
)
"""Calls that hand on their one operand, as far as a comparison can tell."""
COLLECTIONS = words("vec asList List.of Stream.of Set.of Arguments.of arguments singletonList ImmutableList.of param")
SORTERS = words("sorted sort toSorted set frozenset")
PLAIN_ASSERTIONS = words("assert assertTrue")
UNWRAPPERS = words("unwrap expect")
ASSERTION_COUNTERS = words("assertions hasAssertions")
SWALLOWERS = words("suppress")
EXPECT_AN_ERROR = words("expectException expectExceptionMessage expectExceptionMessageMatches")
"""Calls that assert that the rest of their block raises."""
PATTERN_OF_A_MESSAGE = r"\.WithMessage\("
"""FluentAssertions' own way to expect a message. It may hold wildcards, so it reads as `contains`."""
STAND_INS = words("Mock MagicMock AsyncMock fn stub mockReturnValue mockResolvedValue double instance_double")
PARTIAL_MOCK = r"importActual|requireActual|importOriginal|\bspy: true"
"""Signs that the mock of a module keeps what it does not name."""
HELPER_PREFIXES = ("assert", "check", "verify", "expect", "require", "must", "validate", "ensure")
LAXER_MATCHERS = {
    "toStrictEqual": "toEqual",
    "strictEqual": "equal",
    "deepStrictEqual": "deepEqual",
    "assertStrictEquals": "assertEquals",
}
STRICT_MODES = ("assert/strict", "strict as assert", ").strict")
"""Imports under which node's laxer matchers are the strict ones."""
PAGE_QUERY = r"(get|query|find)((?:All)?By[A-Z]\w+)"
"""Testing Library's. All three find the same elements, and all but `query` throw if there is none."""
SETUP_CALLS = (
    r"(?:os|ioutil)\.(?:Open|Create|Mkdir|WriteFile|Getwd|Chdir|Chmod|Temp|Symlink)|filepath\.Abs|json\.Marshal"
    r"|http\.NewRequest|regexp\.Compile|(?:\w+::)*(?:Regex::new|TempDir::new|tempdir|File::create|fs::write|create_dir)"
)
"""How the calls start whose error says that a test could not be set up, and nothing about the code under test."""
ITERATORS = {"forEach": False, "ForEach": False, "for_each": False, "each": True, "each_pair": True}
"""Methods that call a function for each row, and whether they spread the row over its parameters."""
PRINTS = words("print pprint println printf Print Println Printf log Log Logf dbg eprintln debug info")
WILDCARDS = words(
    "ANY any anything Anything AnythingOfType objectContaining arrayContaining stringContaining stringMatching "
    "anyString anyInt anyLong anyList _"
)
ANY_ERROR = words("Exception BaseException Throwable Error StandardError")
BROAD_ERRORS = words("RuntimeException LookupError ArithmeticError OSError")


@cache
def pieces_of(word: str) -> list[str]:
    """Return the words of a name in lower case, less a framework's initials before `Assert`."""
    pieces = [piece.lower() for piece in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+", word)]
    return pieces[1:] if word[:2].isupper() and pieces[1:2] == ["assert"] else pieces


@cache
def meaning_of(matcher: str) -> tuple[str, bool]:
    """Return what a matcher's name means, or `?` and its stem if that is not known, and whether it is negated."""
    pieces = pieces_of(matcher)
    if pieces[:1] in (["error"], ["errors"]) and pieces[-1] in ("is", "isf", "as", "asf"):
        return "equal" if pieces[-1].startswith("is") else "type", False
    stem = "".join(piece for piece in pieces if piece not in _FILLERS and piece not in _NEGATIONS)
    meaning = _MEANINGS.get(stem) or _MEANINGS.get(stem.removesuffix("f"))  # testify's `Equalf`
    meaning = meaning or ("equal" if stem.endswith(("eq", "equal", "equals")) else f"?{stem}")
    if not stem and pieces[-1:] in (["a"], ["an"]):  # `be_a`
        meaning = "type"
    return meaning, not _NEGATIONS.isdisjoint(pieces)


def is_throwing_query(word: str, file_text: str) -> bool:
    """Return whether a call is a Testing Library query that throws if it finds nothing, and so asserts."""
    is_query = word.startswith(("get", "find")) and "By" in word and re.fullmatch(PAGE_QUERY, word) is not None
    return is_query and "@testing-library/" in file_text


def is_among(callee: Term, names: "frozenset[str] | Mapping[str, object]") -> bool:
    """Return whether a call's last word, or its last two with a dot, is one of the names."""
    owner = callee.parts[0].title if callee.kind == "member" else ""
    return callee.title in names or f"{owner}.{callee.title}" in names
