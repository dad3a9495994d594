import tomllib

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from interlock.model.globs import matches
from interlock.policy.parse import PolicyError, parse
from interlock.policy.schema import published_schema
from interlock.rules.catalogue import CATALOGUE, RECOMMENDED

SHIELD = '[[shield]]\nid = "{}"\nregex = "x"\n'
CHECK = '[[check]]\nname = "t"\nrun = "true"\n'


def test_levels_come_from_the_preset_then_the_rules():
    assert parse("", CATALOGUE).level("shape/complexity") == "warn"
    strict = parse('preset = "strict"\n[rules]\n"shape/syntax" = "off"\n"shape/complexity" = {limit = 3}', CATALOGUE)
    assert {rule for rule in RECOMMENDED if strict.level(rule) != "block"} == {"shape/syntax"}
    assert strict.option("shape/complexity", "limit") == 3


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("version = 1\nexlude = []", 2, "Did you mean `exclude`? A newer interlock"),
        ('[rules]\n\n"tests/delted" = "off"', 3, "Did you mean `tests/deleted`?"),
        ('[rules]\n"shape/complexity" = {limt = 3}', 2, "Did you mean `limit`?"),
        ('[rules."shape/complexity"]\nlevel = "warn"\nlimit = "3"', 3, "a whole number"),
        ('[rules]\n"shape/complexity" = {limit = -1}', 2, "at least 0"),
        ('[rules]\n"tests/deleted" = "error"', 2, "`block` or `warn` or `off`"),
        ('[rules]\n"custom/absent" = "off"', 2, "unknown rule"),
        ("version = 2", 1, "A newer interlock"),
        ("version = true", 1, "must be `1`"),
        ('exclude = "vendor"', 1, "a list"),
        ("\n[tests]\npath = []", 3, "`paths`"),
        (SHIELD.format("a") + SHIELD.format("b") + "mesage = 'x'", 7, "`message`"),
        (SHIELD.format("a") + SHIELD.format("a"), 5, "a second shield"),
        (SHIELD.format("a b"), 2, "only letters"),
        (SHIELD.format("a") + "pattern = 'x'", 1, "exactly one of"),
        ('[[shield]]\nid = "a"\npattern = "x"', 1, "needs `language`"),
        ('\n[[check]]\nname = "t"', 2, "needs `run`"),
        (CHECK + "timeout = nan", 4, "finite"),
        (CHECK + 'at = ["push"]', 4, "`stop` or `commit`"),
        ("a = 1\nb = ", 2, "not valid TOML"),
        ("a = " + "[" * 5000, 1, "not valid TOML"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_names_its_line_and_remedy(text, line, words):
    with pytest.raises(PolicyError) as raised:
        parse(text, CATALOGUE)
    assert raised.value.message.startswith(f"interlock.toml:{line}: ")
    assert words in f"{raised.value.message} {raised.value.hint}"


KEYS = ["version", "preset", "exclude", "rules", "shield", "check", "tests", "id", "run", "name", '"shape/complexity"']
VALUES = ["1", "true", '"x"', '"off"', "[]", '["x"]', "[1]", "{}", "[{}]", "{id = []}", "{limit = 1}", "1979-05-27"]
LINES = st.one_of(
    st.builds("{} = {}".format, st.sampled_from(KEYS), st.sampled_from(VALUES)),
    st.builds(str.format, st.sampled_from(["[{}]", "[[{}]]"]), st.sampled_from(KEYS)),
)


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(LINES, max_size=4).map("\n".join))
def test_a_policy_is_refused_cleanly_or_fits_the_published_schema(text):
    try:
        parse(text, CATALOGUE)
    except PolicyError as error:
        assert error.message.startswith("interlock.toml:")
    else:
        assert jsonschema.Draft7Validator(published_schema(CATALOGUE)).is_valid(tomllib.loads(text))


@pytest.mark.parametrize(
    ("globs", "yes", "no"),
    [
        (["vendor/**"], "vendor/a/b.py", "src/vendor/a.py"),
        (["vendor"], "src/vendor/a.py", "vendors/a.py"),
        (["./src/*.py"], "src/a.py", "src/a/b.py"),
        (["**/gen/*.{ts,js}"], "gen/a.js", "gen/a.py"),
        (["a/**/b"], "a/b", "a/xb"),
        (["[!a-c]?.py"], "dx.py", "bx.py"),
        (["*.py", "!keep.py"], "a.py", "x/keep.py"),
        (["a(+[.py"], "a(+[.py", "a.py"),
    ],
)
def test_globs(globs, yes, no):
    assert (matches(yes, globs), matches(no, globs)) == (True, False)


def test_a_policy_may_be_written_in_toml_1_1():
    policy = parse('rules = {\n  "tests/deleted" = "warn",  # for now\n}\n', CATALOGUE)
    assert policy.level("tests/deleted") == "warn"
