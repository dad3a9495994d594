"""What each cmdlet does, in terms of the POSIX command with the same effect."""

import posixpath
import re
from collections.abc import Callable
from typing import NamedTuple, Protocol

from interlock.model.paths import resolve
from interlock.shell.powershell.parameters import Argument, ParameterNames, Parameters
from interlock.shell.powershell.values import (
    BLOCK,
    FALSE,
    SOMETHING,
    TRUE,
    Value,
    as_text,
    from_text,
    is_known,
    is_like,
    member_of,
    operate,
)

_ENVIRONMENT_DRIVE = r"(?i)env:[\\/]?(\w+)"
_UNROLLED = 200  # items; the rest go round together


class Shell(Protocol):
    """What a cmdlet acts on."""

    @property
    def folder(self) -> str: ...

    def run(self, *words: str, stdin: str | None = None, folder: str = "") -> str | None:
        """Run a POSIX command, and return its output if that is known."""

    def evaluate(self, script: str, item: Value | None = None) -> Value:
        """Run PowerShell text or a script block, with `item` as `$_`."""

    def glob(self, pattern: str) -> list[str]: ...

    def variable(self, name: str) -> Value: ...

    def assign(self, name: str, value: Value) -> None: ...


class Call(NamedTuple):
    shell: Shell
    given: Parameters
    piped: Value | None

    @property
    def input(self) -> Value:
        return self.piped or []

    def path(self, name: str) -> str:
        return full_path(name, self.shell)

    def paths(self, parameter: str = "path") -> list[str]:
        """Return the paths that the cmdlet is given, with wildcards expanded."""
        if parameter in self.given:
            return [path for name in self.given[parameter] if name for path in self.matches(name)]
        return list(map(self.path, filter(None, self.given["literalpath"] or self.input)))

    def matches(self, name: str) -> list[str]:
        """Expand wildcards, which ignore case. Only with `-Force` do they find hidden files."""
        path = self.path(name)
        if not _has_wildcard(name):
            return [path]
        start = self.shell.folder + "/" if path.startswith(self.shell.folder + "/") else ""
        pattern = "/".join(_in_any_case(piece) for piece in path.removeprefix(start).split("/"))
        folder, slash, last = pattern.rpartition("/")
        hidden = self.shell.glob(f"{folder}{slash}.{last}") if "force" in self.given and last[:1] == "*" else []
        return [resolve(self.shell.folder, each) for each in (*self.shell.glob(pattern), *hidden)] or [path]

    def selected(self, paths: list[str]) -> list[str]:
        """Return the paths that `-Filter`, `-Include` and `-Exclude` let through."""

        def fits(path: str, parameter: str, otherwise: bool) -> bool:
            patterns = self.given[parameter]
            return any(is_like(posixpath.basename(path), each) for each in patterns) if patterns else otherwise

        if not is_known(self.given["exclude"]):
            return [SOMETHING]
        known = [path for path in paths if is_known([path])]
        return [
            path
            for path in known
            if fits(path, "filter", True) and fits(path, "include", True) and not fits(path, "exclude", False)
        ] + [SOMETHING] * (known != paths)


def full_path(name: str, shell: Shell) -> str:
    name = name.replace("\\", "/")
    if name == "~" or name.startswith("~/"):
        name = "".join(shell.variable("home")) + name[1:]
    return resolve(shell.folder, name)


def in_turns(items: Value) -> list[Value]:
    """Return what a loop's variable holds each time round."""
    return [[item] for item in items[:_UNROLLED]] + [items[_UNROLLED:]] * (len(items) > _UNROLLED)


def _has_wildcard(name: str) -> bool:
    return re.search(r"[*?]|\[.+\]", name) is not None


def _in_any_case(piece: str) -> str:
    if not _has_wildcard(piece) or "[" in piece:
        return piece
    return re.sub("[a-zA-Z]", lambda letter: f"[{letter[0].lower()}{letter[0].upper()}]", piece)


def _variable_named(call: Call) -> str:
    """Return the variable that a path such as `Env:HUSKY` stands for."""
    form = re.fullmatch(_ENVIRONMENT_DRIVE, call.given.text("path"))
    return f"env:{form[1]}" if form else ""


def _below(call: Call, start: str, depth: str) -> list[str]:
    """Return what is in a directory. A file stands for itself."""
    kind = ["-type", "f"] if "file" in call.given else ["-type", "d"] if "directory" in call.given else []
    found = from_text(call.shell.run("find", start, *(["-maxdepth", depth] if depth else []), *kind))
    is_shown = "force" in call.given or "/.git/" in f"{start}/"
    found = [path for path in found if is_shown or "/.git/" not in f"{path}/"]
    if found == [start] and from_text(call.shell.run("find", start, "-type", "f")) == found:
        return found
    return [path for path in found if path != start]


def _get_child_item(call: Call) -> Value:
    given, found = call.given, []
    depth = str(int(given.text("depth")) + 1) if re.fullmatch(r"[0-9]{1,3}", given.text("depth")) else ""
    recursive = "recurse" in given or bool(depth)
    for name in given["path"] or given["literalpath"] or call.input or ["."]:
        folder, last = posixpath.split(call.path(name))
        if "path" in given and _has_wildcard(last):  # it filters the names, at every depth that is listed
            inside = (path for start in call.matches(folder) for path in _below(call, start, depth or "1"[recursive:]))
            found += [path for path in inside if path == SOMETHING or is_like(posixpath.basename(path), last)]
        elif recursive or "include" not in given:
            found += [path for start in call.matches(name) for path in _below(call, start, depth or "1"[recursive:])]
    if "attributes" in given or "hidden" in given:
        return [SOMETHING]
    return member_of(call.selected(found), "name" if "name" in given else "fullname")


def _remove_item(call: Call) -> None:
    if variable := _variable_named(call):
        return call.shell.assign(variable, [])
    paths, recursive = call.paths(), "recurse" in call.given
    if recursive and (call.given["include"] or call.given["filter"]):
        paths += [path for start in paths for path in _below(call, start, "")]
    call.shell.run("rm", *["-r"] * recursive, "--", *call.selected(paths))
    return None


def _move_item(call: Call) -> None:
    target = call.path(call.given.text("destination"))
    call.shell.run("mv", *["-n"] * ("force" not in call.given), "--", *call.selected(call.paths()), target)


def _rename_item(call: Call) -> None:
    for path in call.paths():
        name = call.given.text("newname")
        name = "".join(call.shell.evaluate(name, [path])) if name.startswith(BLOCK) else name
        name = posixpath.basename(name.replace("\\", "/"))
        call.shell.run("mv", "-n", "-T", "--", path, posixpath.join(posixpath.dirname(path), name))


def _copy_item(call: Call) -> None:
    """Without `-Recurse`, a directory is copied empty, and so is no backup."""
    paths = [path for path in call.paths() if "recurse" in call.given or not call.shell.glob(f"{path}/*")]
    call.shell.run("cp", "-r", "--", *call.selected(paths), call.path(call.given.text("destination")))


def _new_item(call: Call) -> Value:
    given = call.given
    if variable := _variable_named(call):
        call.shell.assign(variable, given["value"])
        return []
    kind = given.text("itemtype").lower()
    paths = [call.path(posixpath.join(name, given.text("name"))) for name in given["path"] or ["."]]
    if kind.startswith("d"):
        call.shell.run("mkdir", "-p", "--", *paths)
    elif kind.startswith(("s", "h", "j")):
        call.shell.run("ln", "-s", "--", call.path(given.text("target") or given.text("value")), *paths)
    else:
        new = [path for path in paths if "force" in given or not call.shell.glob(path)]
        call.shell.run("tee", "--", *new, stdin=as_text(given["value"] or call.input, ""))
    return paths


def _make_directory(call: Call) -> Value:
    call.shell.run("mkdir", "-p", "--", *call.paths())
    return call.paths()


def _set_item(call: Call) -> None:
    if variable := _variable_named(call):
        call.shell.assign(variable, call.given["value"])


def _write(call: Call, append: bool = False) -> Value:
    given = call.given
    content = given["value"] or given["inputobject"] or call.input
    paths = call._replace(piped=None).paths("filepath" if "filepath" in given else "path")
    paths = [path for path in paths if "noclobber" not in given or "append" in given or not call.shell.glob(path)]
    text = as_text(content, "" if "nonewline" in given else "\n")
    call.shell.run("tee", *["-a"] * (append or "append" in given), "--", *paths, stdin=text)
    return []


def _tee_object(call: Call) -> Value:
    _write(call)
    return call.input


def _export(call: Call) -> None:
    """Write a file whose content cannot be foreseen."""
    for name in call.given["outfile"] or call.given["path"] or call.given["literalpath"]:
        call.shell.run("tee", "--", call.path(name))


def _clear_content(call: Call) -> None:
    call.shell.run("truncate", "-s", "0", "--", *call.selected(call.paths()))


def _compress_archive(call: Call) -> None:
    call.shell.run("zip", "--", call.path(call.given.text("destinationpath")), *call.paths())


def _get_content(call: Call) -> Value:
    lines = [line for path in call.paths() for line in from_text(call.shell.run("cat", path))]
    if "raw" in call.given:
        return [SOMETHING if (text := as_text(lines)) is None else text]
    return _part_of(lines, call.given)


def _part_of(items: Value, given: Parameters) -> Value:
    for name in ("skip", "skiplast", "first", "head", "totalcount", "last", "tail"):
        if name not in given:
            continue
        if not is_known(items) or not re.fullmatch("[0-9]{1,9}", given.text(name)):
            return [SOMETHING]
        count = int(given.text(name))
        rest = max(0, len(items) - count)
        parts = {"skip": items[count:], "skiplast": items[:rest], "last": items[rest:], "tail": items[rest:]}
        items = parts.get(name, items[:count])
    return items


def _select_object(call: Call) -> Value:
    if "property" in call.given or not call.given.fits:
        return [SOMETHING]
    items = _part_of(call.input, call.given)
    items = list(dict.fromkeys(items)) if "unique" in call.given else items
    return member_of(items, call.given.text("expandproperty")) if "expandproperty" in call.given else items


def _sort_object(call: Call) -> Value:
    """Return the items in order. If that is unknown, an unknown item is added, so that no part of them is known."""
    given, items = call.given, call.input
    keys = member_of(items, given.text("property")) if "property" in given else items
    if not given.fits or not is_known(keys):
        keeps_all = given.fits and not any(name in given for name in ("unique", "top", "bottom"))
        return [*items, SOMETHING] if keeps_all else [SOMETHING]
    pairs = [(key if "casesensitive" in given else key.lower(), item) for key, item in zip(keys, items, strict=True)]
    pairs = list(dict(reversed(pairs)).items()) if "unique" in given else pairs
    ordered = [item for _, item in sorted(pairs, reverse="descending" in given)]
    ends = [Argument(end, given[name]) for name, end in (("top", "-first"), ("bottom", "-last")) if name in given]
    return _part_of(ordered, Parameters(ends, ParameterNames("", "first last")))


def _for_each_object(call: Call) -> Value:
    given, shell = call.given, call.shell
    blocks = [each for name in ("process", "parallel", "remainingscripts") for each in given[name]]
    if blocks and not blocks[0].startswith(BLOCK):
        return member_of(call.input, blocks[0])
    output = shell.evaluate(given.text("begin"))
    output += [each for item in in_turns(call.input) for block in blocks for each in shell.evaluate(block, item)]
    return output + shell.evaluate(given.text("end"))


def _where_object(call: Call) -> Value:
    given, test = call.given, call.given.text("property")
    operator = next((f"-{name}" for name in _COMPARISONS.split() if name in given), "")

    def answer(item: Value) -> Value:
        if test.startswith(BLOCK):
            return call.shell.evaluate(test, item)
        return operate(member_of(item, test), operator, given["value"])

    answers = [(item, answer(item)) for item in in_turns(call.input)]
    kept = [each for item, result in answers if result == [TRUE] for each in item]
    return kept + [SOMETHING] * any(result not in ([TRUE], [FALSE]) for _, result in answers)


def _change_folder(program: str) -> Callable[[Call], None]:
    def change(call: Call) -> None:
        call.shell.run(program, *(["-"] if call.given["path"] == ["-"] else call.paths()[:1]))

    return change


def _start_process(call: Call) -> None:
    """Its arguments are joined by spaces, and then split again as any program's are."""
    words = [word.replace('"', "") for word in re.findall(r'(?:[^\s"]|"[^"]*")+', call.given.text("argumentlist"))]
    folder = call.path(call.given.text("workingdirectory"))
    call.shell.run(call.given.text("filepath"), *map(with_slashes, words), folder=folder)


def with_slashes(word: str) -> str:
    """Return a program's argument with `/` for each backslash, if it has the shape of a path."""
    return word.replace("\\", "/") if re.fullmatch(r"[\w .:~*?@=/\\-]+", word) else word


def _join_path(call: Call) -> Value:
    below = [*call.given["childpath"], *call.given["additionalchildpath"]]
    return ["/".join([start, *below]) for start in call.given["path"] or call.input]


def _split_path(call: Call) -> Value:
    paths = [path.replace("\\", "/") for path in call.given["path"] or call.input]
    return member_of(paths, "name" if "leaf" in call.given else "parent") if call.given.fits else [SOMETHING]


class Cmdlet(NamedTuple):
    name: str
    aliases: str
    signature: ParameterNames
    act: Callable[[Call], Value | None]


_FILTERS = "literalpath filter include exclude credential"
_COMPARISONS = "eq ne like notlike match notmatch in notin"
_CONTENT = ParameterNames("path value", f"{_FILTERS} encoding stream", "force nonewline passthru asbytestream")
_TRANSFER = ParameterNames("path destination", _FILTERS, "force recurse passthru container")
_LOCATION = ParameterNames("path", "literalpath stackname", "passthru")
_DOWNLOAD = ParameterNames("uri", "outfile method headers body contenttype", "usebasicparsing")
_EXPORT = ParameterNames("path", "literalpath encoding delimiter depth", "force append notypeinformation")
_KNOWN = (
    Cmdlet("Remove-Item", "ri rm del erase rd rmdir", ParameterNames("path", _FILTERS, "recurse force"), _remove_item),
    Cmdlet("Move-Item", "mi mv move", _TRANSFER, _move_item),
    Cmdlet("Copy-Item", "cpi cp copy", _TRANSFER, _copy_item),
    Cmdlet("Rename-Item", "rni ren", ParameterNames("path newname", "literalpath", "force passthru"), _rename_item),
    Cmdlet("New-Item", "ni", ParameterNames("path", "name itemtype value target", "force"), _new_item),
    Cmdlet("mkdir", "md", ParameterNames("path", "", "force"), _make_directory),
    Cmdlet("Set-Item", "si", ParameterNames("path value", "", "force"), _set_item),
    Cmdlet("Set-Content", "sc", _CONTENT, _write),
    Cmdlet("Add-Content", "ac", _CONTENT, lambda call: _write(call, append=True)),
    Cmdlet("Clear-Content", "clc", ParameterNames("path", _FILTERS, "force"), _clear_content),
    Cmdlet(
        "Out-File",
        "",
        ParameterNames("filepath encoding", "path literalpath inputobject width", "append force noclobber nonewline"),
        _write,
    ),
    Cmdlet(
        "Tee-Object", "tee", ParameterNames("filepath", "path literalpath variable encoding", "append"), _tee_object
    ),
    Cmdlet("Export-Csv", "epcsv", _EXPORT, _export),
    Cmdlet("Export-Clixml", "", _EXPORT, _export),
    Cmdlet("Invoke-WebRequest", "iwr", _DOWNLOAD, _export),
    Cmdlet("Invoke-RestMethod", "irm", _DOWNLOAD, _export),
    Cmdlet(
        "Compress-Archive",
        "",
        ParameterNames("path destinationpath", "literalpath compressionlevel", "force update"),
        _compress_archive,
    ),
    Cmdlet(
        "Get-ChildItem",
        "gci ls dir",
        ParameterNames(
            "path filter", "literalpath include exclude depth attributes", "recurse force name file directory hidden"
        ),
        _get_child_item,
    ),
    Cmdlet("Get-Item", "gi", ParameterNames("path", _FILTERS, "force"), lambda call: call.selected(call.paths())),
    Cmdlet("Resolve-Path", "rvpa", ParameterNames("path", "literalpath", "relative"), Call.paths),
    Cmdlet(
        "Get-Content",
        "gc cat type",
        ParameterNames("path", "literalpath encoding totalcount first head tail last", "raw force"),
        _get_content,
    ),
    Cmdlet("Join-Path", "", ParameterNames("path childpath additionalchildpath", "", "resolve"), _join_path),
    Cmdlet("Split-Path", "", ParameterNames("path", "", "parent leaf"), _split_path),
    Cmdlet("Get-Location", "gl pwd", ParameterNames(), lambda call: [call.shell.folder]),
    Cmdlet("Set-Location", "sl cd chdir", _LOCATION, _change_folder("cd")),
    Cmdlet("Push-Location", "pushd", _LOCATION, _change_folder("pushd")),
    Cmdlet("Pop-Location", "popd", _LOCATION, _change_folder("popd")),
    Cmdlet("Get-Command", "gcm", ParameterNames("name"), lambda call: call.given["name"]),
    Cmdlet("Out-Null", "", ParameterNames(), lambda call: None),
    Cmdlet("Write-Host", "", ParameterNames(), lambda call: None),
    Cmdlet(
        "Sort-Object",
        "sort",
        ParameterNames("property", "top bottom culture", "descending unique stable casesensitive"),
        _sort_object,
    ),
    Cmdlet(
        "Select-Object",
        "select",
        ParameterNames("property", "first last skip skiplast expandproperty", "unique"),
        _select_object,
    ),
    Cmdlet(
        "ForEach-Object",
        "% foreach",
        ParameterNames("process remainingscripts", "begin end parallel throttlelimit"),
        _for_each_object,
    ),
    Cmdlet("Where-Object", "? where", ParameterNames("property value", "", _COMPARISONS), _where_object),
    Cmdlet(
        "Invoke-Expression",
        "iex",
        ParameterNames("command"),
        lambda call: call.shell.evaluate("\n".join(call.given["command"] or call.input)),
    ),
    Cmdlet(
        "Start-Process",
        "saps start",
        ParameterNames(
            "filepath argumentlist",
            "workingdirectory verb windowstyle redirectstandardoutput redirectstandarderror",
            "wait nonewwindow passthru",
        ),
        _start_process,
    ),
)
CMDLETS = {name: cmdlet for cmdlet in _KNOWN for name in (cmdlet.name.lower(), *cmdlet.aliases.split())}
_ALSO_PROGRAMS = ("rm", "rmdir", "mv", "cp", "mkdir", "tee", "ls", "cat", "sort", "sc")
"""These are aliases on Windows, and programs elsewhere. `sc` is an alias only in Windows PowerShell."""
_SERVICE_COMMAND = (
    r"(?i)\\\\[^\\]+|query(ex|lock)?|start|stop|pause|continue|interrogate|control|config|create|delete|qc|boot|lock"
    r"|q?(description|failure(flag)?|sidtype|privs|triggerinfo|preferrednode|managedaccount|protection)"
    r"|sdshow|sdset|showsid|get(display|key)name|enumdepend"
)
"""The first argument of `sc.exe`: a server, or a verb."""


def is_program(name: str, given: Parameters, piped: Value | None) -> bool:
    """Return whether a cmdlet's alias stands here for the program of that name."""
    if name == "sc" and re.fullmatch(_SERVICE_COMMAND, given.text("path")):
        return True
    return name in _ALSO_PROGRAMS and (not given.fits or (name == "sort" and piped is None))


def call_static(name: str, arguments: Value, shell: Shell) -> Value:
    """Run a .NET method that changes files or the environment, such as `io.file::delete`."""
    kind, _, method = name.partition("::")
    first, second, *_ = [*arguments, "", ""]
    if name == "environment::setenvironmentvariable":
        shell.assign(f"env:{first}", [second])
    elif kind not in ("io.file", "io.directory") or not first:
        return [SOMETHING]
    elif method == "delete":
        shell.run("rm", *["-r"] * (second == TRUE), "--", full_path(first, shell))
    elif method in ("move", "copy"):
        shell.run("mv" if method == "move" else "cp", "--", full_path(first, shell), full_path(second, shell))
    elif method.startswith(("writeall", "appendall")):
        text = as_text([second], "") if method.endswith("text") else None
        shell.run("tee", *["-a"] * method.startswith("append"), "--", full_path(first, shell), stdin=text)
    else:
        return [SOMETHING]
    return []
