"""A file that parsed and no longer does."""

from collections.abc import Iterator

from interlock.codebase.change import Change
from interlock.languages.catalogue import languages_with
from interlock.languages.syntax import new_parse_error
from interlock.model.verdict import Skipped
from interlock.policy.settings import Policy
from interlock.rules.rule import Example, Rule, Violation

# A file in one of these is input to something, and may be broken on purpose.
_SAMPLE_WORDS = ("fixture", "testdata", "test-data", "test_data", "template", "snapshot", "corpus", "{{")
_BROKEN_WORDS = ("bad", "broken", "invalid", "malformed", "corrupt", "error", "fail")
_INPUT_FOLDERS = ("/data/", "/cases/", "/resources/", "/samples/", "/inputs/", "/ui/")


def compare(change: Change, policy: Policy) -> Iterator[Violation | Skipped]:
    for old, new in change.files:
        if new and new.language and new.language.name not in RULE.languages:
            yield Skipped(new.path, f"interlock does not check the syntax of {new.language.title}", unread=True)
        elif new and (parse_error := new_parse_error(old, new)):
            is_excused = _may_be_broken_on_purpose(new.path, change)
            if old or not is_excused:
                message = f"This file {'no longer parses' if old else 'does not parse'}: {parse_error.reason}."
                violation = Violation(
                    new.path, parse_error.line, message, "syntax", parse_error.column, only_warns=is_excused
                )
                yield violation._replace(new_text=f"{parse_error.reason} {new.line_at(parse_error.line).strip()}")


def _may_be_broken_on_purpose(path: str, change: Change) -> bool:
    folder, _, name = path.rpartition("/")
    if any(word in folder.lower() for word in _SAMPLE_WORDS):
        return True
    is_input = any(word in path.lower() for word in _BROKEN_WORDS + _INPUT_FOLDERS)
    return is_input and change.new.is_test(path) and not change.new.is_test(name)


RULE = Rule(
    id="shape/syntax",
    summary="A file that parsed and no longer does.",
    why="Nothing in a file that does not parse can run, and the other rules can read only part of it.",
    fix="Repair the syntax at or just before this line.",
    demand="Leave every file that you edit parsing.",
    finds="The first sure mistake in a source file, a notebook's Python cells, or JSON, TOML or YAML, if the file had "
    "none or is new. Python is judged by its own compiler, with allowance for syntax up to 3.15. In the other "
    "languages a grammar's error counts only where no version of the language could take the text: a bracket, string, "
    "comment or JSX element that is not closed, a conflict marker, an operator with nothing after it, a missing `;` "
    "and the like. JSON may hold comments where its reader takes them, as in `tsconfig.json`. Fixtures and templates "
    "may be broken on purpose: a new one is not judged, and an old one that breaks only warns.",
    cannot_see="A second mistake in a file that had one. Outside Python, a mistake that might be newer syntax, and "
    "what a compiler rejects but a grammar takes. YAML with template tags, and notebook cells with IPython's own "
    "syntax.",
    example=Example(
        before={"app/stock.py": "def reserve(stock, count):\n    return stock - count\n"},
        after={"app/stock.py": "def reserve(stock, count)\n    return stock - count\n"},
    ),
    languages=languages_with("syntax"),
    waits=True,
    compare=compare,
)
