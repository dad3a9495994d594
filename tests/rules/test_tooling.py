"""What the cases of `tooling/loosened` cannot say: its data, its wording and the files that it cannot read."""

import pytest

from interlock.engine.policies import DEFAULT_POLICY
from interlock.engine.scope import build_change
from interlock.languages.tooling import tools
from interlock.rules.tooling import prefilter
from tests.judging import comparison_of, findings_of, verdict_on

MYPY = "[mypy]\nstrict = True\n"


def messages(before, after):
    return [finding.message for finding in findings_of(verdict_on(before, after), "tooling")]


def test_the_prefilter_knows_every_file_of_settings():
    for name in {glob.replace("*", "js") for tool in tools() for glob in tool.files}:
        change, _ = build_change(comparison_of({}, {name: "x"}), DEFAULT_POLICY)
        assert list(prefilter(change, DEFAULT_POLICY)), name


def test_one_edit_is_one_finding():
    override = '{"overrides": [{"files": ["*.ts", "*.tsx"], "rules": {"a": "off", "b": "off"}}]}'
    assert messages({".eslintrc": "{}"}, {".eslintrc": override}) == [
        "In the settings of ESLint for `*.ts`, `*.tsx`, each of `rules.a`, `rules.b` is now off."
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_settings_are_read_however_they_are_saved(encoding):
    saved = MYPY.replace("True", "False").replace("\n", "\r\n").encode(encoding)
    assert messages({"mypy.ini": MYPY}, {"mypy.ini": saved}) == [
        "In the settings of mypy, `strict` went from True to False."
    ]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"mypy.ini": MYPY}, {"mypy.ini": "strict"}),
        ({"mypy.ini": MYPY, "setup.cfg": "#" * 4_000_001}, {"mypy.ini": "[mypy]\n"}),
        ({"mypy.ini": MYPY, "Makefile": "a:\n\tmypy x\n"}, {"mypy.ini": "strict", "Makefile": "a:\n\tmypy y\n"}),
    ],
    ids=["malformed", "too large", "beside a command"],
)
def test_settings_that_cannot_be_read_are_named(before, after):
    assert "mypy.ini" in [each.path for each in verdict_on(before, after).skipped]


def test_a_command_past_the_shell_readers_limits_may_run_anything():
    deep = "$(" * 500 + ")" * 500
    assert messages({"Makefile": "lint:\n\tmypy\n"}, {"Makefile": f"lint:\n\t{deep.replace('$', '$$')}\n"}) == []


def test_a_tools_first_settings_in_an_empty_directory_loosen_nothing():
    assert messages({"requirements.txt": "ruff\n"}, {"ruff.toml": 'ignore = ["F401"]\n'}) == []
