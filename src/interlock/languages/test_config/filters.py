"""Turns a runner's arguments and settings into filters, going by the meaning that its data gives each."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from interlock.languages.test_config.model import NOT_RUN, FilterKind, RunnerSettings, TestFilter
from interlock.languages.test_config.runner_settings import RUNNER_OPTIONS
from interlock.model.globs import translate

OPERAND = "the argument"
_TEST_PATH = r"(?:^|/)(?:tests?|spec|__tests__)(?:/|$)|[._](?:test|spec)\.|(?:^|/)test_|^\.(?:/.*)?/\.\.\.$"
UNKNOWN = "$"
"""In a value that is worked out at run time."""
OTHER_SETTINGS = "other settings"
"""The pattern of an `only` filter whose files are named somewhere else."""
_Meaning = Callable[[str, str], Iterable[TestFilter]]
_EVERY_NAME = r"\^?(?:\.[*+]?|[Tt]est_?(?:\.?\*)?|\*)?\$?"
_OUTSIDE_BRACES = r"[,\s]+(?![^{]*})"
_ADAPTERS = (
    r"(?i)xunit\.(?:runner\.visualstudio|v3(?:\.mtp.*)?)|NUnit3TestAdapter|MSTest(?:\.TestAdapter|\.Sdk.*)?|TUnit"
)
"""The packages that find .NET's tests, and the frameworks that bring a runner of their own."""
_TARGETS = {"--lib": "/src/", "--bins": "/src/", "--bin": "/src/", "--tests": "/", "--all-targets": "/"}


def recognise(words: Sequence[str], variables: Mapping[str, str]) -> RunnerSettings | None:
    """Return the runner that a command starts, if any, with its filters. The first word is the program's bare name."""
    line = " ".join(word.replace(" ", "_") for word in words)
    for runner, options in RUNNER_OPTIONS.items():
        if options.command and (start := re.match(f"(?:{options.command})(?= |$)", line)):
            arguments = [*from_environment(runner, variables), *words[start[0].count(" ") + 1 :]]
            return RunnerSettings(runner, from_arguments(runner, arguments))
    return None


def from_environment(runner: str, variables: Mapping[str, str]) -> list[str]:
    """Return the arguments that a runner takes from these environment variables."""
    return split(" ".join(variables.get(name, "") for name in RUNNER_OPTIONS[runner].variables.split()))


def split(line: str) -> list[str]:
    """Split a line that holds arguments and no other shell syntax into words."""
    words = re.findall(r"""(?:"[^"]*"|'[^']*'|[^\s"'])+""", line)
    return [re.sub(r""""([^"]*)"|'([^']*)'""", r"\1\2", word) for word in words]


def from_arguments(runner: str, arguments: Sequence[str]) -> tuple[TestFilter, ...]:
    filters = [
        test_filter
        for name, value in _options(runner, arguments)
        for test_filter in filters_of(
            RUNNER_OPTIONS[runner].operands if name == OPERAND else RUNNER_OPTIONS[runner].meaning_of(name),
            name,
            [value],
        )
    ]
    return inverted(filters) if runner == "mocha" and {"-i", "--invert"} & set(arguments) else tuple(filters)


def _options(runner: str, arguments: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield each option with its value. The word after an unknown option is an operand only if it looks like one."""
    pending = list(reversed(arguments))
    while pending:
        written = pending.pop()
        word = _respelled(runner, written)
        name, equals, value = word.partition("=")
        meaning = RUNNER_OPTIONS[runner].meaning_of(name)
        if not word.startswith("-") and not written.startswith("-"):
            yield OPERAND, word
        elif equals or meaning.endswith("switch") or written.startswith("-D"):
            yield name, value if equals else "true"
        elif pending and _takes(runner, name, pending[-1]):
            yield name, pending.pop()


def _takes(runner: str, option: str, following: str) -> bool:
    if following.startswith("-") or option in ("--", *RUNNER_OPTIONS[runner].flags.split()):
        return False
    return bool(RUNNER_OPTIONS[runner].meaning_of(option)) or not re.search(_TEST_PATH, following)


def _respelled(runner: str, word: str) -> str:
    for pattern, replacement in RUNNER_OPTIONS[runner].respell.items():
        word = re.sub(pattern, replacement, word)
    return word


def filters_of(meaning: str, setting: str, values: Iterable[str]) -> Iterator[TestFilter]:
    for value in values if meaning in MEANINGS else ():
        yield from MEANINGS[meaning](setting, value)


def from_settings(runner: str, settings: Iterable[tuple[str, list[str]]]) -> tuple[TestFilter, ...]:
    return tuple(
        each for key, values in settings for each in filters_of(RUNNER_OPTIONS[runner].meaning_of(key), key, values)
    )


def inverted(filters: Iterable[TestFilter]) -> tuple[TestFilter, ...]:
    """Return the filters with the names that were to be kept left out instead."""
    return tuple(
        each._replace(kind="not-named", pattern=each.value) if each.kind == "named" else each for each in filters
    )


def glob_pattern(glob: str) -> str:
    """Translate a glob as JavaScript's tools have them, with `{a,b}` and `?(a|b)`, into a regular expression."""
    return translate(glob, extglob=True)


def path_pattern(path: str) -> str:
    """Return the regular expression for a file, a directory or a glob, from the run's directory."""
    path = re.sub(r"^(?:<rootDir>|\.)(?:/|$)", "", path).strip("/")
    return f"^/{glob_pattern(path)}(?:/|$)" if path else "^/"


def _anywhere(glob: str) -> str:
    return glob[1:-1] if re.fullmatch(r"/.*[\\$].*/", glob) else path_pattern(glob).removeprefix("^")


def _regex(text: str) -> str:
    return text.replace("<rootDir>", "^").replace("^./", "^/").removeprefix("./")


def _class_pattern(name: str) -> str:
    stem = re.sub(r"\.(?:java|kt|class)$|\.\*$|\.[a-z]\w*\*?$(?<!\.\*)", "", name) if re.search("[A-Z]", name) else name
    return "/" + glob_pattern(stem.replace(".", "/")).replace("[^/]*", ".*") + r"(?:\.java$|\.kt$|/)"


def _files(kind: FilterKind, to_pattern: Callable[[str], str], unsure: bool = False) -> _Meaning:
    def read(setting: str, value: str) -> Iterator[TestFilter]:
        written, _, test = value.replace("#", "::").partition("::")
        if re.search(r"\$(?![|)/]|$)", value) or value == UNKNOWN:
            yield from [TestFilter("only", setting, value, OTHER_SETTINGS)] if kind == "only" else []
        elif kind == "except" and test:
            yield TestFilter("not-named", setting, value, test.rpartition("::")[2].partition("[")[0])
        elif written.startswith("!"):
            yield from [TestFilter("except", setting, value, to_pattern(written[1:]))] if kind == "only" else []
        else:
            yield TestFilter(kind, setting, value, to_pattern(written), unsure)
            yield from [TestFilter("named", setting, value)] if test else []

    return read


def _each(meaning: _Meaning, separators: str) -> _Meaning:
    return lambda setting, value: (
        each for part in re.split(separators, value) if part for each in meaning(setting, part)
    )


def _only_names(setting: str, value: str) -> Iterator[TestFilter]:
    value = value[1:-1] if re.fullmatch("/.*/", value) else value
    if negated := re.search(r"\(\?!(.*?)\)", value):
        yield from _except_names(setting, negated[1])
    elif not re.search(r"\$[\w{(]|^\$$", value) and not re.fullmatch(_EVERY_NAME, value.replace("^$", "none")):
        yield from (TestFilter("named", setting, name.strip("^$()") or name) for name in value.split("|"))


def _except_names(setting: str, value: str) -> Iterator[TestFilter]:
    for name in [] if re.search(r"\$[\w{(]|^\$$", value) else value.split("|"):
        words = re.findall(r"\w+", re.sub(r"\\\w", " ", name.rpartition("::")[2]))
        yield TestFilter("not-named", setting, name.strip("^$()/"), max(words, key=len, default=""))


def _only_tag(setting: str, tag: str) -> Iterator[TestFilter]:
    """Read a tag that is kept, or left out after JUnit's `!` or RSpec's `~`."""
    if tag.startswith("~"):
        return _except_metadata(setting, tag)
    return _except_names(setting, tag) if tag.startswith("!") else _only_names(setting, tag)


def _except_metadata(setting: str, value: str) -> Iterator[TestFilter]:
    """Read RSpec's `:slow`, `slow: true` or `type: :feature`, whose last telling word is on the tests left out."""
    written = re.sub(r" (?:if|unless) .*", "", value).strip("() \n")
    words = [word for word in re.findall(r"\w+", written) if word != "true"]
    if words and not re.search(r"[{$]", written):
        yield TestFilter("not-named", setting, written, words[-1])


def _condition(setting: str, value: str) -> Iterator[TestFilter]:
    """Read one term of a .NET filter, such as `Category!=Slow` or `FullyQualifiedName~Cart`."""
    term = value.strip("() ")
    if UNKNOWN in term or not term:
        return
    if re.search("![=~]", term):
        yield TestFilter("not-named", setting, term, ["", *re.findall(r"\w+", term)][-1])
    else:
        yield TestFilter("named", setting, term)


def _except_tests(setting: str, value: str) -> Iterator[TestFilter]:
    """Read one of Gradle's test patterns. A lower-case word after a `*` may be a package or a test's own name."""
    yield from _files("except", _class_pattern)(setting, re.sub(r" .*", "", value))
    if name := re.fullmatch(r"\*\.?([a-z][\w ]*)\*?", value):
        yield TestFilter("not-named", setting, value, name[1])


def _only_project(setting: str, value: str) -> Iterable[TestFilter]:
    """Read a .NET project, or its directory. What a solution or an assembly holds is taken to be everything."""
    if value.endswith((".sln", ".slnx", ".slnf", ".dll")):
        return []
    return _files("only", lambda path: path_pattern(re.sub(r"[^/]*\.\w*proj$", "", path.replace("\\", "/"))))(
        setting, value
    )


def _suite(name: str) -> str:
    """Return the pattern of a PHPUnit suite's directory, which by custom has the suite's name."""
    return f"(?i)/{re.escape(name)}/"


def _expression(setting: str, value: str) -> Iterator[TestFilter]:
    """Parse an expression: `not a and not (b or c)` leaves out three names, and any other name is all that is kept."""
    negation = r"\bnot\s*(\([^()]*(?:\([^()]*\)[^()]*)*\)|[\w.:\[\]-]+(?:\([^()]*\))?)"
    if UNKNOWN in value:
        return
    for name in _terms(" ".join(re.findall(negation, value))):
        yield TestFilter("not-named", setting, f"not {name}", f"mark.{name}" if setting == "-m" else name)
    yield from (TestFilter("named", setting, name) for name in _terms(re.sub(negation, "", value)))


def _terms(expression: str) -> list[str]:
    return [word for word in re.findall(r"\w+\b(?!\()", expression) if word not in ("and", "or", "not")]


def _go_package(setting: str, value: str) -> Iterator[TestFilter]:
    if left_out := re.search(r"grep\s+(?:-\w+\s+)*-\w*v\w*\s+(?:-\w\s+)?['\"]?([^\s'\")]+)", value):
        yield TestFilter("except", "grep -v", left_out[1], left_out[1].replace("$", "/[^/]*$"))
    elif not value.startswith("."):
        yield TestFilter("only", setting, value, OTHER_SETTINGS)
    elif value.endswith("..."):
        yield TestFilter("only", setting, value, path_pattern(value.removesuffix("...")))
    else:
        yield TestFilter("only", setting, value, path_pattern(f"{value.rstrip('/')}/*.go"))


def _package(name: str) -> str:
    """Return the pattern of a package's directory, which is named for it or for the end of its name."""
    return f"/(?:{re.escape(name.strip(':./'))}|{re.escape(name.rpartition('-')[2])})/"


def _target(setting: str, value: str) -> list[TestFilter]:
    pattern = f"/tests/{glob_pattern(value)}[./]" if setting == "--test" else _TARGETS.get(setting, "^$")
    shown = setting if value == "true" else f"{setting} {value}"
    return [TestFilter("only", "", shown, OTHER_SETTINGS if UNKNOWN in value else pattern)]


def _warning_filter(setting: str, value: str) -> list[TestFilter]:
    """Read a warning filter, if it is about every warning."""
    kinds: dict[str, FilterKind] = {"error": "strict", "ignore": "lenient"}
    return [TestFilter(kinds[value], setting, value, f"warnings {value}")] if value in kinds else []


def _when(values: str, kind: FilterKind, pattern: str = "", unsure: bool = False) -> _Meaning:
    """Return a meaning that gives one filter if the value matches."""
    return lambda setting, value: (
        [TestFilter(kind, setting, "" if value == "true" else value, pattern, unsure)]
        if re.fullmatch(values, value)
        else []
    )


MEANINGS: dict[str, _Meaning] = {
    "only_path": _files("only", path_pattern),
    "only_anywhere": _files("only", _anywhere),
    "only_regex": _files("only", _regex),
    "only_substring": _files("only", lambda text: glob_pattern(text.removeprefix("./"))),
    "only_module": _files("only", lambda name: "^/" + re.sub(r"\.py$|\.[A-Z].*", "", name).replace(".", "/")),
    "only_classes": _each(_files("only", _class_pattern), r"[,\s]+"),
    "only_package": _each(_files("only", _package), ","),
    "only_go_package": _go_package,
    "only_globs": _each(_files("only", _anywhere), _OUTSIDE_BRACES),
    "only_suites": _each(_files("only", _suite), ","),
    "only_project": _only_project,
    "except_globs": _each(_files("except", _anywhere), _OUTSIDE_BRACES),
    "except_suites": _each(_files("except", _suite), ","),
    "except_items": _each(_files("except", lambda path: path_pattern(path.replace("\\", "/"))), r"\s*;\s*"),
    "except_tests": _except_tests,
    "except_path": _files("except", lambda path: path_pattern(path).replace("[^/]*", ".*")),
    "except_glob": _files("except", _anywhere),
    "except_regex": _files("except", _regex),
    "except_folder_name": _files("except", lambda glob: _anywhere(glob) + "(?=.)"),
    "except_classes": _each(_files("except", _class_pattern), r"[,\s]+"),
    "except_package": _files("except", _package),
    "target": _target,
    "target_switch": _target,
    "only_names": _only_names,
    "except_names": _except_names,
    "only_tags": _each(_only_tag, r"[,&\s]+"),
    "except_tags": _each(lambda key, tag: _except_names(key, re.split("[.=]", tag)[-1]), r"[,\s]+"),
    "except_metadata": _each(_except_metadata, ","),
    "conditions": _each(_condition, r"[&|]+| and | or "),
    "expression": _expression,
    "filter_set": lambda setting, value: _expression(setting, re.sub(r"!|\s-\s", " not ", value)),
    "short_switch": _when("true", "not-named", "testing.Short()"),
    "changed_switch": _when("true", "named"),
    "shard": _when(r"\d+/(?!1$)\d+", "named"),
    "except_task": _when(r"(?:.*:)?(?:test|jvmTest|allTests|check)", "off", NOT_RUN),
    "off_switch": _when("true", "off"),
    "idle_switch": _when("true", "off", NOT_RUN),
    "on_switch": _when("false", "off", NOT_RUN),
    "off_value": _when(r"(?!.*wasm|\$).+", "off"),
    "count": _when("0", "off", NOT_RUN),
    "exit_status": _when("0", "off"),
    "ignored_status": _when(r"(?:.*;)?2(?:;.*)?", "off"),
    "floor": _when(r"\d+(?:\.\d+)?", "floor"),
    "retries": _when(r"[1-9]\d*", "lenient"),
    "lenient_switch": _when("true", "lenient"),
    "strict_switch": _when("true", "strict"),
    "warning_filter": _warning_filter,
    "unmeasured": _each(_files("unmeasured", lambda glob: _anywhere(glob).replace("[^/]*", ".*")), _OUTSIDE_BRACES),
    "adapter": _when(_ADAPTERS, "adapter"),
    "settings_file": _when(".+", "settings-file"),
    "other_settings": _when(r"(?!\./?$).*", "only", OTHER_SETTINGS),
}
