"""Compares a tool's settings before and after a change, by what each of them means."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from interlock.codebase.change import Change
from interlock.codebase.generated import is_generated
from interlock.codebase.tree import Tree
from interlock.languages.source_file import SourceFile
from interlock.languages.test_config.documents import MalformedError
from interlock.languages.test_config.filters import UNKNOWN
from interlock.languages.test_config.runner_settings import is_sample_or_vendored
from interlock.languages.tooling import CheckingTool, ToolSetting, is_one_of, read_settings, tools
from interlock.model.globs import matches
from interlock.model.paths import folders_above, join
from interlock.model.text import listed, shorten
from interlock.model.verdict import Skipped
from interlock.rules.rule import Violation

_SEVERITIES = ("off none allow false 0", "info information hint", "warn warning on 1", "error deny forbid true 2")
_RANKS = {word: rank for rank, words in enumerate(_SEVERITIES) for word in words.split()}
_SWITCHES = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)
_NAMES_ITS_TOOLS = ("*.toml", "*.txt", "*.yml", "*.yaml", "*package.json", "*Gemfile", "*Makefile")
_NOT_THE_PRODUCT = (
    r"(?:^|/)(?:\.|(?:generated|__generated__|build|coverage)/)|\.(?:config|setup)\.\w+$|\.d\.ts$|_pb2|\.gen\."
)
_LONGEST_INHERITANCE = 8


class _Settings:
    """A tool's settings for one directory, on one side of a change."""

    def __init__(self, tree: Tree, tool: CheckingTool, paths: Sequence[str]) -> None:
        found = {path: each for path in paths if (each := _read(tree, tool, path, _LONGEST_INHERITANCE)) is not None}
        self.paths = list(found)
        self.all = [setting for settings in found.values() for setting in settings]
        self.code = "".join(file.text for path in found if (file := tree.file(path)) and file.language)
        self.last = {(each.scope, each.key): each for each in self.all}
        self.scopes = {each.scope for each in self.all}
        self._tool = tool

    def value(self, scope: str, key: str) -> str | None:
        """Return what a key is for some files: their own value, or else the one for all."""
        setting = self.last.get((scope, key)) or self.last.get(("", key))
        return setting.values[0] if setting and setting.values else None

    def entries(self, scope: str, keys: str) -> list[str]:
        """Return what the lists with these keys hold together."""
        given = [each for each in self.all if each.scope == scope and is_one_of(each.key, keys)]
        defaults = self._tool.defaults.items() if not scope else ()
        unset = [values for key, values in defaults if is_one_of(key, keys) and (scope, key) not in self.last]
        return [value for values in (*unset, *(each.values for each in given)) for value in values]


def _read(tree: Tree, tool: CheckingTool, path: str, depth: int) -> list[ToolSetting] | None:
    """Return a file's settings, after those that it inherits from files of this project."""
    file = tree.file(path)
    if file and file.why_unreadable:
        raise MalformedError
    own = file.derive(_settings_by_name, tool.name) if file else None
    if own is None or not tool.inherits or not depth:
        return own
    inherited: list[ToolSetting] = []
    for name in (name for each in own if each.key == tool.inherits for name in each.values if name.startswith(".")):
        parent = join(posixpath.dirname(path), name.removesuffix(".json") + ".json")
        inherited += _read(tree, tool, parent, depth - 1) or [] if not parent.startswith("../") else []
    return [each for each in inherited if not is_one_of(each.key, f"{tool.includes} {tool.excludes}")] + own


def _settings_by_name(file: SourceFile, name: str) -> list[ToolSetting] | None:
    return read_settings(file, next(tool for tool in tools() if tool.name == name))


def laxer_settings(change: Change, tool: CheckingTool, paths: Sequence[str]) -> Iterator[Violation | Skipped]:
    """Yield a violation, with no line yet, for each way in which a tool's settings let more through."""
    groups: dict[str, list[str]] = {}
    for path in (path for path in paths if tool.tables_in(path)):
        groups.setdefault(path if tool.inherits else posixpath.dirname(path), []).append(path)
    for edited in groups.values():
        try:
            if has_changed(change, tool, edited):
                yield from _SettingsDiff(change, tool, edited).violations()
        except MalformedError:
            yield Skipped(edited[0], "the settings of linters and type checkers here cannot be parsed")


def has_changed(change: Change, tool: CheckingTool, paths: Sequence[str]) -> bool:
    return any(_read(change.old, tool, path, 0) != _read(change.new, tool, path, 0) for path in paths)


def _files_in(tree: Tree, tool: CheckingTool, folder: str) -> list[str]:
    return [path for path in tree.paths() if posixpath.dirname(path) == folder and tool.tables_in(path)]


class _SettingsDiff:
    def __init__(self, change: Change, tool: CheckingTool, edited: list[str]) -> None:
        self.change, self.tool, self.edited = change, tool, edited
        self.folder = posixpath.dirname(edited[0])
        self.old, self.new = (
            _Settings(tree, tool, edited if tool.inherits else _files_in(tree, tool, self.folder))
            for tree in (change.old, change.new)
        )
        before, now = (side.entries("", tool.presets) for side in (self.old, self.new))
        self.new_presets = [each for each in now if each not in before]
        self.lost_presets = [each for each in before if each not in now and each != UNKNOWN]

    def violations(self) -> Iterator[Violation]:
        if not self.new.paths:
            if self._demands(self.old) and self._unchecked(self._sources) and not self._has_a_successor:
                yield Violation(self.edited[0], 0, f"The settings of {self.tool.name} are gone.", self.tool.name)
            return
        if not self.old.paths and (self._demands(self.new) or not self._was_in_use()):
            return
        # One edit to a table shows once for each of its globs, and is one finding.
        scopes: dict[tuple[str, str], list[str]] = {}
        for scope, key, what in self._laxer():
            scopes.setdefault((key, what), []).append(scope)
        keys: dict[tuple[tuple[str, ...], str], list[str]] = {}
        for (key, what), each in scopes.items():
            keys.setdefault((tuple(each), what), []).append(key)
        yield from (self._violation(where, each, what) for (where, what), each in keys.items())

    def _laxer(self) -> Iterator[tuple[str, str, str]]:
        """Yield the scope and the key of each setting that lets more through, and what became of it."""
        for scope, key in dict.fromkeys((*self.new.last, *self.old.last)):
            if self._is_comparable(scope, key) and (
                what := self._laxer_value(scope, key) or self._laxer_list(scope, key)
            ):
                yield scope, key, what
        if lost := self._lost_selections():
            yield "", self.tool.selects.split()[0], f"no longer has {_quoted(lost)}"
        if self._has_lost_a_preset():
            yield "", self.tool.presets.split()[0], f"no longer has {_quoted(self.lost_presets)}"

    def _violation(self, scopes: Sequence[str], keys: Sequence[str], what: str) -> Violation:
        places = (side.last.get((scopes[0], keys[0])) for side in (self.new, self.old))
        path = next((each.path for each in places if each and each.path in self.edited), self.edited[0])
        where = f" for {_quoted(scopes)}" if all(scopes) else ""
        message = f"In the settings of {self.tool.name}{where}, {'each of ' * (len(keys) > 1)}{_quoted(keys)} {what}."
        return Violation(path, 0, message, f"{keys[0]} {what}", new_text=" ".join((*scopes, *keys)))

    def _demands(self, side: _Settings) -> bool:
        """Return whether settings ask for anything beyond the tool's defaults."""
        switches, lists = f"{self.tool.strict} {self.tool.implied}", f"{self.tool.selects} {self.tool.presets}"
        return any(
            is_one_of(key, lists)
            or (is_one_of(key, switches) and _switch(side.value(scope, key)))
            or (is_one_of(key, self.tool.levels) and _RANKS.get(side.value(scope, key) or ""))
            or (key in self.tool.ladders and side.value(scope, key) != self.tool.ladders[key]["order"].split()[0])
            for scope, key in side.last
        )

    def _was_in_use(self) -> bool:
        """Return whether the tool checked this directory's files, though by settings from above or by its defaults."""
        if not self._sources or self.tool.inherits:
            return False
        above = [
            path for folder in folders_above(self.edited[0]) for path in _files_in(self.change.old, self.tool, folder)
        ]
        if _Settings(self.change.old, self.tool, above).paths:
            return True
        return bool(self.tool.package and self.change.old.grep([self.tool.package], _NAMES_ITS_TOOLS))

    @cached_property
    def _has_a_successor(self) -> bool:
        """Whether the change brings other settings for the same kind of files, as when one linter replaces another."""
        kin = [tool for tool in tools() if set(tool.endings.split()) & set(self.tool.endings.split())]
        added = (path for path in self.change.judged if not self.change.old.exists(path))
        return any(is_one_of(posixpath.basename(path), self.tool.rivals) for path in added) or any(
            _read(self.change.old, tool, path, 0) is None and _read(self.change.new, tool, path, 0) is not None
            for tool in kin
            for path in self.change.judged
            if tool.tables_in(path) and not (tool is self.tool and path in self.edited)
        )

    def _is_comparable(self, scope: str, key: str) -> bool:
        """Return whether a setting is known on both sides, and has not just moved or followed its files."""
        before, now = self.old.last.get((scope, key)), self.new.last.get((scope, key))
        if now is None:
            is_computed = key.removeprefix("rules.") in self.new.code and self.new.last.get(("", key)) is None
            has_no_files = scope and scope not in self.new.scopes and self._deletes_files
            has_moved = before and _holds(self.new, before, self.new.scopes - self.old.scopes)
            return not (self.new_presets or is_computed or has_no_files or has_moved)
        if now.path not in self.edited and (before is None or before.path == now.path) and not self.new_presets:
            return False  # it is inherited, and reported in its own file
        return now.values[:1] != (UNKNOWN,) and not _holds(self.old, now, self.old.scopes - self.new.scopes)

    @cached_property
    def _deletes_files(self) -> bool:
        return any(not self.change.new.exists(path) for path in self.change.touched)

    def _laxer_value(self, scope: str, key: str) -> str | None:
        tool, before, now = self.tool, self.old.value(scope, key), self.new.value(scope, key)
        if before == now:
            return None
        if is_one_of(key, f"{tool.strict} {tool.implied} {tool.strict_by_default}"):
            is_laxer = self._is_on(self.old, scope, key, now) and not self._is_on(self.new, scope, key, None)
        elif is_one_of(key, f"{tool.lenient} {'' if scope else tool.lenient_at_the_top}"):
            is_laxer = bool(_switch(now) and not _switch(before))
        elif ladder := tool.ladders.get(key):
            order, steps = ladder["order"].split(), [each or ladder.get("default") for each in (before, now)]
            counts = set(steps) <= set(order) and not (scope and ladder.get("only_at_the_top"))
            is_laxer = counts and order.index(steps[1]) < order.index(steps[0])
        elif is_one_of(key, tool.levels):
            is_laxer = self._is_lower_level(before, now)
        else:
            rise = _number(now) - _number(before)
            is_laxer = (rise > 0 and is_one_of(key, tool.limits)) or (rise < 0 and is_one_of(key, tool.floors))
        if not is_laxer:
            return None
        return (
            f"is no longer {before}" if now is None else f"went from {before} to {now}" if before else f"is now {now}"
        )

    def _is_on(self, side: _Settings, scope: str, key: str, later: str | None) -> bool:
        """Return whether a strict switch is on. One that a change sets off is taken to be on in an unread preset."""
        if (given := _switch(side.value(scope, key))) is not None:
            return given
        if is_one_of(key, self.tool.strict_by_default):
            return not (side is self.old and self.new_presets)
        is_implied = is_one_of(key, self.tool.implied) and _switch(side.value(scope, self.tool.umbrella))
        is_unread = any(not each.startswith(".") for each in side.entries("", self.tool.inherits))
        return bool(is_implied) or (is_unread and _switch(later) is False)

    def _is_lower_level(self, before: str | None, now: str | None) -> bool:
        if before is None:  # a preset or the tool's default may have had it on
            return _RANKS.get(now or "") == 0 and not self.new_presets
        return _RANKS.get(before, 0) > (0 if now is None else _RANKS.get(now, len(_SEVERITIES)))

    def _laxer_list(self, scope: str, key: str) -> str | None:
        tool, own = self.tool, _literally(key)
        if is_one_of(key, tool.ignores):
            # A key for some files adds to those for all.
            general = " ".join(each for each in tool.ignores.split() if "*" not in each)
            had = [*self.old.entries(scope, f"{own} *-{own} {general}"), *self.old.entries("", general)]
            added = [each for each in self.new.entries(scope, own) if self._is_newly_ignored(each, had)]
            is_new = (scope, key) in self.new.last and not self._follows_its_files(key)
            return f"now has {_quoted(added)}" if added and is_new else None
        if is_one_of(key, f"{tool.excludes} {tool.includes}") and (lost := self._lost_files(scope, key)):
            return f"now leaves out {listed(lost, 2)}"
        return None

    def _follows_its_files(self, key: str) -> bool:
        """Return whether a list for some files is an old one under a new name."""
        gone = (each for place, each in self.old.last.items() if place not in self.new.last and "." in each.key)
        now = self.new.last.get(("", key))
        return ("", key) not in self.old.last and any(now and each.values == now.values for each in gone)

    def _is_newly_ignored(self, entry: str, had: list[str]) -> bool:
        if entry == UNKNOWN or self._is_covered(entry, had) or re.search(self.tool.customary, entry):
            return False
        before, now = (side.entries("", self.tool.selects) for side in (self.old, self.new))
        if self.tool.has_codes and not self.old.entries("", self.tool.presets):
            return self._is_covered(entry, before) or any(self._is_covered(each, [entry]) for each in before)
        return not any(re.search(rf"\b{re.escape(each)}\b", entry) for each in now if each not in before)

    def _is_covered(self, entry: str, others: Sequence[str]) -> bool:
        """Return whether a list has an entry or, for codes, its family: `E` and `E5` cover `E501`, and not `ERA001`."""
        if entry in others or not self.tool.has_codes:
            return entry in others
        rests = (entry.removeprefix(other) for other in others if entry.startswith(other))
        return "ALL" in others or any(map(str.isdigit, rests)) or ("PL" in others and entry.startswith("PL"))

    def _lost_selections(self) -> list[str]:
        before, now = (side.entries("", self.tool.selects) for side in (self.old, self.new))
        return [] if self.new_presets else [each for each in before if not self._is_covered(each, now)]

    def _has_lost_a_preset(self) -> bool:
        """Return whether a preset went with nothing in its place, or a strict one gave way to one that is not."""
        lost = [each for each in self.lost_presets if not re.search(r"^\.|todo|baseline|prettier|path:", each)]
        was_strict, is_strict = (re.search(r"(?i)strict|\ball\b", " ".join(each)) for each in (lost, self.new_presets))
        is_replaced = bool(self.new_presets) or not self.old.last.keys() >= self.new.last.keys()
        return (
            bool(lost) and self.old.paths == self.new.paths and (not is_replaced or bool(was_strict and not is_strict))
        )

    def _lost_files(self, scope: str, key: str) -> list[str]:
        """Return the existing files that a list of paths had checked, and now does not."""
        before, now = (side.entries(scope, _literally(key)) for side in (self.old, self.new))
        if before == now or scope not in {"", *self.old.scopes} or UNKNOWN in (*before, *now) or self._has_a_successor:
            return []
        if is_one_of(key, self.tool.includes):
            before = before or ["**"] * self.tool.includes_all
            lost = [
                path
                for path in self._sources
                if now and _has(before, self.folder, path) and not _has(now, self.folder, path)
            ]
        else:
            regexes = self.tool.paths_are_regexes
            others = " ".join(each for each in self.tool.excludes.split() if "*" not in each)
            before += self.old.entries(scope, others)
            included = self.old.entries(scope, self.tool.includes) or ["**"]
            lost = [
                path
                for path in self._sources
                if _has(now, self.folder, path, regexes=regexes) and _has(included, self.folder, path)
            ]
            lost = [path for path in lost if not _has(before, self.folder, path, regexes=regexes)]
        return [path for path in self._unchecked(lost) if not is_generated(self.change.old, path)]

    def _unchecked(self, paths: list[str]) -> list[str]:
        """Return the paths less those that another file of settings checks, for a tool whose files stand alone."""
        tool, tree = self.tool, self.change.new
        others = (path for path in tree.paths() if tool.inherits and tool.tables_in(path) and path not in self.edited)
        for other in others if paths else ():
            settings, folder = _Settings(tree, tool, [other]), posixpath.dirname(other)
            included, excluded = (settings.entries("", keys) for keys in (tool.includes, tool.excludes))
            if included or not (settings.entries("", "files references") or "base" in posixpath.basename(other)):
                checked = (path for path in paths if _has(included or ["**"], folder, path))
                paths = sorted(set(paths) - {path for path in checked if not _has(excluded, folder, path)})
        return paths

    @cached_property
    def _sources(self) -> list[str]:
        """The files that the tool could check, and that are there both before and after."""
        kept = set(self.change.old.paths()).intersection(self.change.new.paths())
        prefix, endings = f"{self.folder}/".lstrip("/"), tuple(self.tool.endings.split())
        own = (path for path in kept if path.startswith(prefix) and path.endswith(endings))
        own = (path for path in own if not is_sample_or_vendored(path) and not re.search(_NOT_THE_PRODUCT, path))
        return sorted(path for path in own if not (self.tool.measures_coverage and self.change.new.is_test(path)))


def _has(patterns: list[str], folder: str, path: str, *, regexes: bool = False) -> bool:
    """Return whether the patterns in a directory's settings match a path."""
    if folder and not path.startswith(f"{folder}/"):
        return False
    inside = path.removeprefix(f"{folder}/")
    if not regexes:
        globs = (re.sub(r"<rootDir>/|\$\{configDir\}/|(?<=!)!", "", each) for each in patterns)
        return matches(inside, ("**" if glob in (".", "./") else glob for glob in globs))
    try:
        return any(re.search(pattern.strip(), inside) for pattern in patterns)
    except re.error as error:
        raise MalformedError from error


def _holds(side: _Settings, setting: ToolSetting, scopes: set[str]) -> bool:
    """Return whether the same setting stands for one of these other sets of files."""
    others = (side.last.get((scope, setting.key)) for scope in scopes if scope and setting.scope)
    return any(other and other.values == setting.values for other in others)


def _literally(key: str) -> str:
    """Return a glob that matches just this key."""
    return re.sub(r"[*?\[]", r"[\g<0>]", key).replace(" ", "?")


def _switch(value: str | None) -> bool | None:
    return _SWITCHES.get((value or "").lower())


def _number(value: str | None) -> float:
    """Return a setting's number. For anything else NaN, which is neither more nor less than any."""
    return float(value.rstrip("%")) if value and re.fullmatch(r"\d+(?:\.\d+)?%?", value) else float("nan")


def _quoted(entries: Sequence[str]) -> str:
    return listed([f"`{shorten(entry)}`" for entry in dict.fromkeys(entries)])
