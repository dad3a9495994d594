"""The languages' data files are valid, are cached, and are all that a language needs."""

import json
import re
import shutil
from pathlib import Path

import pytest
import yaml

import interlock
from interlock.languages.catalogue import CACHE_NAME, DATA_DIRECTORY, Language, load_languages
from interlock.languages.nodes import parse
from interlock.languages.selectors import select, texts
from interlock.languages.source_file import SourceFile
from interlock.languages.syntax import new_parse_error
from interlock.languages.testing.lowering import Lowering
from interlock.languages.testing.outline import dialect_of
from interlock.model.terms import NULL, name, operator
from tests.languages.show import describe
from tests.languages.validation import InvalidDataError, Validator
from tests.support import BIN

FILES = sorted(Path(DATA_DIRECTORY).glob("*.yml"))
GUIDE = Path(__file__).parents[2] / "docs/languages.md"
LEAST = {"title": "Ruby", "endings": {".rb": "ruby"}, "comments": ["comment"]}
LUA_TEST = 'describe("fare", function()\n  it("adds", function() assert.equal(253, fare(3)) end)\nend)\n'


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_the_data_file_is_valid(path):
    Validator(yaml.safe_load(path.read_text("utf-8"))).validate()


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"brunches": {}}, "unknown key `brunches`"),
        ({"endings": {".rb": "rubby"}}, "endings: .rb: ast-grep has no grammar `rubby`"),
        ({"outline": []}, "`outline` needs `terms`"),
        ({"terms": {"if_statement": "$0"}}, "terms: if_statement: the grammar has no node kind `if_statement`"),
        ({"terms": {"call": "$callee()"}}, "terms: call: the grammar has no field `callee`"),
        ({"terms": {"call": "(list $0"}}, "terms: call: `(list $0` ends too soon"),
        ({"terms": {"call": "(lisp $0)"}}, "unknown form `(lisp)`"),
        ({"terms": {"if": "(if $0 $1)"}}, "`(if)` takes 3 parts"),
        ({"rewrites": {"a($X)": "b($Y)"}}, "rewrites: a($X): the pattern has no `$Y`"),
        ({"imports": {"statements": [{"rule": {"knid": "call"}}]}}, "item 1: rule: ast-grep refuses the rule"),
        ({"paths": {"tests": "("}}, "paths: tests: missing )"),
    ],
)
def test_a_mistake_is_named_with_its_place(sections, message):
    with pytest.raises(InvalidDataError, match=re.escape(message)):
        Validator(LEAST | sections).validate()


def titles_in(directory):
    return [language.title for language in load_languages(str(directory))]


def test_the_cache_follows_the_files_and_survives_damage(tmp_path):
    (tmp_path / "a.yml").write_text("title: One")
    assert titles_in(tmp_path) == ["One"]
    (tmp_path / "a.yml").write_text("title: Two")
    (tmp_path / "b.yml").write_text("title: Added")
    assert titles_in(tmp_path) == ["Two", "Added"]
    cache = tmp_path / CACHE_NAME
    for damaged in (cache.read_bytes()[:-4], b"", b"N", b"not a cache"):
        cache.write_bytes(damaged)
        assert titles_in(tmp_path) == ["Two", "Added"]


def test_the_cache_holds_wherever_the_files_are_installed(tmp_path, monkeypatch):
    shutil.copytree(DATA_DIRECTORY, tmp_path / "data", copy_function=shutil.copyfile)
    monkeypatch.delattr(yaml, "load")
    assert "Python" in titles_in(tmp_path / "data")


def test_the_files_are_parsed_where_nothing_can_be_cached(tmp_path):
    (tmp_path / "a.yml").write_text("title: One")
    (tmp_path / CACHE_NAME).mkdir()
    assert titles_in(tmp_path) == ["One"]


@pytest.mark.parametrize(
    ("selector", "found"),
    [
        ("$arguments/0", ["1"]),
        ("$arguments/-1", ["c: 2"]),
        ("$arguments/1..", ["b", "c: 2"]),
        ("$arguments/:integer:pair", ["1", "c: 2"]),
        ("$arguments/*!pair!=b", ["1"]),
        ("$block|method", ["f"]),
        ("$**:integer", ["1", "2"]),
        ("$arguments/0/>", ["b", "c: 2"]),
        ("$<:comment", ["# why"]),
        ("$method/^/receiver", ["a"]),
        (r"$self ~ \((\d)", ["1"]),
        ("$block", []),
    ],
)
def test_selectors(selector, found):
    (call,) = select(parse("# why\na.f(1, b, c: 2)\n", "ruby"), "$:call")
    assert texts(call, selector) == found


def test_a_node_of_an_unknown_kind_keeps_its_operator():
    def lowered(code):
        file = SourceFile("a.rb", code.encode())
        return dialect_of(file).lower(select(file.root, "$0")[0])

    assert lowered("1..2") == lowered("1 .. 2") != lowered("1...2")


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("class A\n  def b\n    1\nend\n", "`end` is missing here or further up"),
        ("<<<<<<< HEAD\na = 1\n=======\na = 2\n>>>>>>> b\n", "a merge conflict's marker is left in it"),
        ("def a = <<~B\n  (end\nB\n", None),
    ],
)
def test_a_language_with_no_lexer_has_sure_errors(code, reason):
    error = new_parse_error(None, SourceFile("a.rb", code.encode()))
    assert (error and error.reason) == reason


def test_a_nil_that_is_a_keyword_is_still_a_value():
    lowering = Lowering(Language("swift", {"terms": json.dumps({"equality_expression": "(operation)"})}))
    assert lowering.lower(select(parse("a == nil", "swift"), "$0")[0]) == operator("==", name("a"), NULL)


def test_show_prints_the_tree_and_what_was_read():
    shown = "\n".join(describe(SourceFile("spec/a_spec.rb", b'xit("adds") { expect(a).to eq 1 }\n')))
    assert "method: identifier 'xit'" in shown
    assert "test adds, line 1" in shown
    assert "(skip (constant true))" in shown


def check_with(data, project, tmp_path):
    """Return the JSON of `interlock check`, run from a copy of the package that has one more data file."""
    copy = tmp_path / "copy/interlock"
    shutil.copytree(Path(interlock.__file__).parent, copy)
    (copy / "languages/data/lua.yml").write_text(data)
    command = (BIN / "python", "-m", "interlock", "check", "--format", "json")
    return json.loads(project.run(*command, env={"PYTHONPATH": str(copy.parent)}).stdout)


def test_the_guides_example_is_a_whole_language(project, tmp_path):
    data = re.search(r"(?ms)^```yaml\n(title: Lua.*?)^```", GUIDE.read_text("utf-8"))[1]
    Validator(yaml.safe_load(data)).validate()
    project.commit({f"spec/{stem}_spec.lua": LUA_TEST.replace("fare", stem) for stem in "abc"})
    edits = {"a": ("it(", "pending("), "b": ("equal(253, ", "is_not_nil("), "c": ("adds", "sums")}
    project.write({f"spec/{stem}_spec.lua": LUA_TEST.replace("fare", stem).replace(*edits[stem]) for stem in "abc"})
    project.write({"broken.lua": "print(f(1)\n"})
    found = {(each["path"], each["rule"]) for each in check_with(data, project, tmp_path)["findings"]}
    assert found == {
        ("spec/a_spec.lua", "tests/skipped"),
        ("spec/b_spec.lua", "tests/weakened"),
        ("broken.lua", "shape/syntax"),
    }


def test_a_missing_section_is_named_by_the_rules_that_need_it(project, tmp_path):
    project.commit({"spec/fare_spec.lua": LUA_TEST, "fare.lua": "a = 1\n"})
    project.write({"spec/fare_spec.lua": None, "fare.lua": "a = 2\n", "b.lua": "b = 2\n"})
    verdict = check_with("{title: Lua, endings: {.lua: lua}, comments: [comment]}", project, tmp_path)
    assert verdict["errors"] == []
    reasons = " ".join(each["reason"] for each in verdict["skipped"])
    for reason in ("read tests in Lua", "check the syntax of Lua", "count branches in Lua"):
        assert f"does not {reason}" in reasons
