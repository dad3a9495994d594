"""Reads task files: Make, just, Task, mise, tox, nox, Rake, Composer, shell scripts, pre-commit and Lefthook."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from interlock.languages.nodes import Node, field_text, parts, unquote
from interlock.languages.source_file import SourceFile
from interlock.languages.test_config.documents import (
    Table,
    enclosing_lines,
    from_json,
    from_toml,
    from_yaml,
    indentation,
    is_true,
    listed,
    table,
    texts,
    without_comments,
)
from interlock.languages.test_config.filters import split
from interlock.languages.test_config.model import Task, TaskStep

_COMMAND_KEYS = ("cmd", "cmds", "shell", "run", "composite", "sequence")
_DEPENDENCY_KEYS = ("deps", "depends", "depends-on", "task", "ref")
_ASSIGNMENT = r"(?m)^(?:export +|override +)? *([\w.-]+) *([:?+]*)= *(.*)"
_RULE = (
    r"(?m)^@?(?!\$\(\w+ |ifn?eq\b)([^\s:=#][^:=#\n]*?)::?(?!:?=)([^#\n]*).*"
    r"((?:\n(?:{indent}.*|#.*|(?:if|else|endif).*|$))*)"
)
_PARAMETERS = r"""(?m)^(@?[\w-]+)(?: +[*+$]?\w+(?:=(?:"[^"]*"|'[^']*'|\w+))?)+(?=:(?!=))"""
_REFERENCE = r"\$\$|\$[({]([\w.-]+)[)}]|\{\{ *(\w+) *\}\}"
_RAKE_TASK = (
    r"(?P<indent> *)(?P<kind>task(?=[ (])|\w+::TestTask|RSpec::Core::RakeTask)"
    r"""(?:\.new|\.create)?[ (]*(?:[:'"]?(?!do\b)(?P<name>\w+(?:[:-]\w+)*))?(?P<rest>.*)"""
)
_RUBY_STRING = r""""[^"\n]*"|'[^'\n]*'"""
_DEPTH = 5
_LONGEST_VALUE = 2000


def read_task_file(file: SourceFile) -> Iterator[Task]:
    """Read the files that are plain data: Task, mise, pre-commit and Lefthook."""
    if file.path.endswith(".toml"):
        yield from (simple_task("mise", name, task) for name, task in table(from_toml(file), "tasks").items())
        return
    document = from_yaml(file)
    yield from (simple_task("task", name, task) for name, task in table(document, "tasks").items())
    for repository in listed(document.get("repos")):
        yield from (_pre_commit_hook(table(hook)) for hook in listed(table(repository).get("hooks")))
    for stage in ("pre-commit", "pre-push"):
        for name, hook in table(document, stage, "commands").items():
            suppressor = "skip" if is_true(table(hook).get("skip")) else ""
            yield Task(
                "hook", name, tuple(step._replace(suppressed_by=suppressor) for step in _steps("hook", hook, ""))
            )


def simple_task(tool: str, name: str, written: object) -> Task:
    """Read a task that is written as a command, a list of commands, or a table that holds either."""
    return Task(tool, name, tuple(_steps(tool, written, "")))


def quoted(words: Iterable[str]) -> str:
    return " ".join(
        word if re.fullmatch(r"[\w$./:=-]+", word) else "'{}'".format(word.replace("'", "")) for word in words
    )


def _steps(tool: str, written: object, suppressor: str) -> Iterator[TaskStep]:
    if isinstance(written, str):
        script = re.sub(r"\{args(?::([^{}]*))?\}|\{\{ *\.CLI_ARGS *\}\}", lambda match: match[1] or "", written)
        script = re.sub(r"\{\{.*?\}\}", "$UNKNOWN", script)
        suppressor = "a leading -" if script.startswith("- ") else suppressor
        yield TaskStep(script.removeprefix("- "), suppressed_by=suppressor, stops_on_error=True)
    elif isinstance(written, list):
        yield from (step for each in written for step in _steps(tool, each, suppressor))
    elif settings := table(written):
        suppressor = next((key for key in ("ignore_error", "ignore_fail") if is_true(settings.get(key))), suppressor)
        others = [f"{tool} run {name}" for key in _DEPENDENCY_KEYS for name in texts(settings.get(key))]
        steps = _steps(tool, [*others, *(settings.get(key) for key in _COMMAND_KEYS)], suppressor)
        yield from (step._replace(folder=str(settings.get("dir", step.folder))) for step in steps)


def _pre_commit_hook(hook: Table) -> Task:
    suppressor = "stages: [manual]" if hook.get("stages") == ["manual"] else ""
    script = f"{hook.get('entry', hook.get('id'))} {quoted(texts(hook.get('args')))}"
    return Task("hook", str(hook.get("id")), (TaskStep(script, suppressed_by=suppressor),))


def tox_task(name: str, section: Table) -> Task:
    commands = section.get("commands") or ""
    if isinstance(commands, str):
        lines = commands.replace("\\\n", " ").split("\n")
    else:
        lines = [
            quoted([word for part in listed(command) for word in _tox_words(part)]) for command in listed(commands)
        ]
    ignored = "ignore_outcome" if is_true(section.get("ignore_outcome")) else ""
    settings = f"{section.get('setenv', '')}\n" + "\n".join(f"{k}={v}" for k, v in table(section, "set_env").items())
    variables = dict(re.findall(r"(?m)^\s*(\w+)\s*=\s*(.*)", settings))
    steps = []
    for line in filter(None, map(str.strip, lines)):
        line = re.sub(r"^[\w!{},.-]+:\s+", "", line)  # only for some factors
        suppressor = "a leading -" if line.startswith("-") else ignored
        steps.append(TaskStep(_substituted(line.lstrip("- ")), variables=variables, suppressed_by=suppressor))
    return Task("tox", name, tuple(steps))


def _tox_words(part: object) -> list[str]:
    return texts(table(part).get("default") if isinstance(part, dict) else part)


def _substituted(line: str) -> str:
    line = re.sub(r"\{env_?python\}", "python", re.sub(r"\{(?:tox_?ini_?dir|tox_root)\}", ".", line))
    line = re.sub(r"(?<=\s)'?\{posargs(?::((?:[^{}]|\{[^{}]*\})*))?\}'?", lambda match: match[1] or "", line)
    return re.sub(r"\{(?:[^{}]|\{[^{}]*\})*\}", "$UNKNOWN", line)


def read_makefile(file: SourceFile) -> Iterator[Task]:
    """Read the targets of a Makefile or the recipes of a justfile."""
    tool = "just" if file.path.lower().endswith("justfile") else "make"
    text = re.sub(r"\\\n\s*", " ", file.text)
    text = re.sub(_PARAMETERS, r"\1", text) if tool == "just" else text
    variables = _make_variables(text, tool)
    ignored = re.search(r"(?m)^\.IGNORE *:(.*)", text)
    shell = " ".join(re.findall(r"(?m)^(?:\.SHELLFLAGS|SHELL|set shell)\b.*", text))
    blank = TaskStep(
        "", "", variables, stops_on_error=bool(re.search(r"-\w*e", shell)), fails_in_pipes="pipefail" in shell
    )
    steps: dict[str, list[TaskStep]] = {}
    for names, lines in _make_rules(text, tool, variables):
        for name in names:
            suppressor = ".IGNORE" if ignored and name in (ignored[1].split() or [name]) else ""
            steps.setdefault(name, []).extend(_recipe_step(line, suppressor, blank) for line in lines)
    default_first = sorted(steps, key=lambda name: name != variables.get(".DEFAULT_GOAL"))
    yield from (Task(tool, name, tuple(steps[name])) for name in default_first if name[0] != "." and "%" not in name)


def _make_rules(text: str, tool: str, variables: dict[str, str]) -> Iterator[tuple[list[str], list[str]]]:
    """Yield each rule's names and commands. A prerequisite is one more command."""
    one_shell = ".ONESHELL" in text
    for names, needs, body in re.findall(_RULE.format(indent=r"\t" if tool == "make" else r"[ \t]"), text):
        needs, _, inline = needs.partition(";")
        recipe = [_expanded(line, variables) for line in (f" {inline}", *body.split("\n")) if re.match(r"\s+\S", line)]
        lines = [f"{tool} {need}" for need in _expanded(needs, variables).split() if "=" not in needs]
        lines += ["\n".join(line.lstrip("@ \t") for line in recipe)] if one_shell or "#!" in body else recipe
        yield _expanded(names, variables).split(), lines


def _make_variables(text: str, tool: str) -> dict[str, str]:
    variables = {"MAKE": "make"}
    for name, operator, value in re.findall(_ASSIGNMENT, text):
        value = value.partition(" #")[0].strip()
        value = value.strip("\"'") if tool == "just" else value
        variables[name] = f"{variables.get(name, '')} {value}" if operator == "+" else value
    return variables


def _expanded(text: str, variables: dict[str, str], depth: int = _DEPTH) -> str:
    def value_of(reference: re.Match[str]) -> str:
        name = reference[1] or reference[2]
        if name in variables and depth:
            return _expanded(variables[name], variables, depth - 1)[:_LONGEST_VALUE]
        return "$UNKNOWN" if name else "$"

    text = re.sub(r"(?<!\$)\$\(if ", "$(make_if ", text)  # make's function, and not the shell's keyword
    return re.sub(_REFERENCE, value_of, text).replace("$(shell ", "$(")


def _recipe_step(line: str, suppressor: str, blank: TaskStep) -> TaskStep:
    script = line.lstrip("@+- \t")
    return blank._replace(
        script=script, suppressed_by="a leading -" if "-" in line.removesuffix(script) else suppressor
    )


def read_noxfile(file: SourceFile) -> Iterator[Task]:
    functions = [definition for definition in file.definitions if definition.kind == "function"]
    names = {function.name for function in functions}
    for function in functions:
        calls = function.node.find_all(kind="call")
        yield Task("nox", function.name, tuple(step for call in calls for step in _nox_steps(call, names)))


def _nox_steps(call: Node, functions: set[str]) -> Iterator[TaskStep]:
    callee, arguments = field_text(call, "function"), parts(call.field("arguments"))
    if callee in functions:
        yield TaskStep(f"nox -s {callee}")
    elif callee.endswith(".run"):
        options = {field_text(each, "name"): field_text(each, "value") for each in arguments}
        codes = options.get("success_codes", "")
        words = [
            _nox_word(each)
            for each in arguments
            if each.kind() != "keyword_argument" and each.text() != "*session.posargs"
        ]
        yield TaskStep(quoted(words), suppressed_by="success_codes" if "1" in codes or "range" in codes else "")


def _nox_word(argument: Node) -> str:
    is_plain = argument.kind() == "string" and not argument.find(kind="interpolation")
    return unquote(argument) if is_plain else "python" if argument.text() == "sys.executable" else "$UNKNOWN"


def read_composer(file: SourceFile) -> Iterator[Task]:
    for name, script in table(from_json(file), "scripts").items():
        lines = (line for line in texts(script) if not re.match(r"[\w\\]+::", line))  # not the PHP callbacks
        yield Task("composer", name, tuple(TaskStep(composer_command(line)) for line in lines))


def composer_command(line: str) -> str:
    """Return a line of a Composer script as a shell command."""
    line = re.sub(r" @(?:no_)?additional_args\b", "", re.sub(r"^@putenv ", "export ", line))
    return re.sub(r"^@(?:(php|composer) )?", lambda at: f"{at[1] or 'composer'} ", line)


def read_rakefile(file: SourceFile) -> Iterator[Task]:
    """Read the test tasks of Rake, Minitest and RSpec, and plain tasks with their prerequisites and commands."""
    lines = without_comments(file.text).split("\n")
    steps: dict[str, list[TaskStep]] = {}
    for index, line in enumerate(lines):
        if head := re.match(_RAKE_TASK, line):
            inside = takewhile(lambda each: not each or indentation(each) > len(head["indent"]), lines[index + 1 :])
            body = "\n".join([head["rest"], *inside])
            outer = re.findall(r"(?m)^namespace\W+(\w+)", "\n".join(enclosing_lines(lines, index)))
            name = head["name"] or ("spec" if "RSpec" in head["kind"] else "test")
            found = _rake_steps(body) if head["kind"] == "task" else [_rake_test_step(head["kind"], body)]
            steps.setdefault(":".join([*reversed(outer), name]), []).extend(found)
    yield from (Task("rake", name, tuple(found)) for name, found in steps.items())


def _rake_steps(body: str) -> list[TaskStep]:
    needs = re.match(r"""['"]?(?::| *=>) *(?:%[iw])?(\[[^]]*|\([^)]*|\S+)""", body)
    called = re.findall(r"\w[\w:-]*", needs[1] if needs else "")
    called += re.findall(r"Rake::Task\[\W([\w:-]+)\W*\]\.(?:invoke|execute)", body)
    commands = re.findall(r"(?m)^\s*(sh|system|exec)\b[ (](.*)", body)
    return [TaskStep(f"rake {name}") for name in called] + [
        TaskStep(" ".join(_ruby_strings(rest)), suppressed_by="system" if call == "system" and _is_bare(rest) else "")
        for call, rest in commands
    ]


def _is_bare(arguments: str) -> bool:
    """Return whether nothing after `system` acts on its result."""
    return not re.search(r"\|\||\bor\b|exception:", re.sub(_RUBY_STRING, "", arguments))


def _rake_test_step(kind: str, body: str) -> TaskStep:
    """Return a test task as the command that has the same effect."""
    words = ["rspec" if "RSpec" in kind else "minitest"]
    for key, value in re.findall(r"(?s)\w+\.(\w+) *(?:\+?=|<<)(.*?)(?=\n\s*\w+\.\w+ *(?:\+?=|<<)|\Z)", body):
        kept, *left_out = re.split(r"\.exclude\b| - ", value)
        if key in ("pattern", "test_files", "test_globs"):
            words += [f"--pattern={glob}" for glob in _ruby_strings(kept) or ["$UNKNOWN"]]
            words += [f"--exclude-pattern={glob}" for glob in _ruby_strings(" ".join(left_out))]
        elif key == "exclude_pattern":
            words += [f"--exclude-pattern={glob}" for glob in _ruby_strings(value)]
        elif key in ("rspec_opts", "options", "extra_args"):
            words += split(" ".join(_ruby_strings(value)))
    ignored = re.search(r"fail_on_error *= *false", body)
    return TaskStep(quoted(words), suppressed_by=ignored[0] if ignored else "")


def _ruby_strings(code: str) -> list[str]:
    strings = [word for words in re.findall(r"%w[\[(]([^])]*)", code) for word in words.split()]
    strings += [string[1:-1] for string in re.findall(_RUBY_STRING, code)]
    return [re.sub(r"#\{.*?\}", "${UNKNOWN}", string) for string in strings]


def read_script(file: SourceFile) -> Iterator[Task]:
    """Read a shell script as a task that is named by its path."""
    is_hook = file.path.startswith(".husky/")
    step = TaskStep(file.text, stops_on_error=is_hook or " -e" in file.lines[0])
    yield Task("hook" if is_hook else "script", file.path, (step,))
