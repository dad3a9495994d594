"""Mentions of a name in text that interlock does not parse. Each is a reason for doubt, never a definition."""

import re
from collections.abc import Collection, Iterator

from interlock.languages.catalogue import language_of
from interlock.languages.mentions import has_word, mentioned
from interlock.languages.source_file import SourceFile
from interlock.lookup.finder import Finder, is_own
from interlock.lookup.implicit import implicit_of
from interlock.lookup.query import Query
from interlock.lookup.result import Place
from interlock.model.snapshot import MAX_FILE_BYTES
from interlock.symbols.scopes import may_hide

_OTHER_CODE = (
    r"\.(?:[ch](?:c|h|pp|xx)?|cu|cs|fs|vb|mm?|swift|kts?|scala|groovy|gradle|clj[sc]?|rb|php|lua|dart|exs?|erl|hs|ml"
    r"|zig|nim|[rR]|jl|p[lm]|sql|proto|graphql|pyx|pxd|pyw|coffee|vue|svelte|astro|ipynb)$"
)
_TEMPLATES = r"\.(?:html?|xml|mdx|jinja2?|j2|njk|hbs|ejs|erb|pug|twig|liquid|mustache|tmpl|tpl|gohtml|templ|jsp|ftl)$"
_IN_A_TYPE = r"[\w\[\]]|, | \| "
_JOINT = r"(?<=[^\W_])(?=_)|(?<=[^\W_]_)(?=\w)|(?<=[a-z])(?=[A-Z])"
_NO_ENDING = r"(?:^|/)[^./]+$"
_SCRIPTS = r"\.(?:ba|z)?sh$"
_SETTINGS = r"\.(?:toml|ya?ml|json|cfg|ini|properties|tf)$|(?:^|/)(?:Makefile|Dockerfile|Procfile|bin/[^./]+)$"


def possible_definitions(finder: Finder, query: Query) -> Iterator[Place]:
    """The lines that may define a name. For a qualified name, the file must hold the qualifier too."""
    name = query.name
    for file in _files(finder, [name], f"{_OTHER_CODE}|{_SCRIPTS}"):
        if not (is_own(file.path) and file.path.endswith(query.path)):
            continue
        if _is_shell(file):  # most words there are other programs' arguments
            defines = rf"^\s*(?:function\s+{re.escape(name)}\b|(?:export\s+)?{re.escape(name)}(?:=|\s*\(\)))"
            yield from () if query.owners else _lines(finder, file, defines)
        elif _holds_qualifier(file, query) and (_is_unparsed(file, name) or _is_in_macro(file, name)):
            yield from _lines(finder, file, _word(name))


def possible_uses(finder: Finder, names: Collection[str]) -> Iterator[Place]:
    """The lines that hold a name in templates, in other languages, and in files that do not parse."""
    for file in _files(finder, names, f"{_OTHER_CODE}|{_TEMPLATES}"):
        for name in mentioned(file, names):
            if not _is_shell(file) and (_is_unparsed(file, name) or file.derive(_has_errors)):
                yield from _lines(finder, file, _word(name))


def uses_by_string(finder: Finder, name: str, qualifiers: Collection[str]) -> Iterator[Place]:
    """The strings that are the name, a path to it or a type with it, and the settings that name it with a qualifier."""
    for file in _files(finder, [name], f"{_SETTINGS}|{_SCRIPTS}"):
        if file.language:
            whole = rf"""(["'])(?:{_IN_A_TYPE}|[.:/#])*{_word(name)}(?:{_IN_A_TYPE})*\1"""
            in_template = rf"""["'][^"']*\{{ ?[\w.]*\.{_word(name)}"""
            yield from _lines(finder, file, f"{whole}|{in_template}")
        elif mentioned(file, qualifiers):
            yield from _lines(finder, file, _word(name))


def uses_by_part(finder: Finder, name: str) -> Iterator[Place]:
    """The strings from which the name may be put together, as `visit_Call` is from `"visit_" + kind`."""
    for cut in (joint.start() for joint in re.finditer(_JOINT, name)):
        start, end = re.escape(name[:cut]), re.escape(name[cut:])
        pattern = rf"""["'`]{start}(?:["'] *\+|\$?\{{|%s)|(?:\+ *["']|\}}|%s){end}["'`]"""
        for file in finder.sources(name[:cut], name[cut:]):
            yield from _lines(finder, file, pattern)


def too_large(finder: Finder, name: str) -> list[str]:
    """The files of code that may hold the name beyond the part that is read."""
    files = (finder.tree.file(path) for path in finder.candidates(name) if _is_wanted(path, _OTHER_CODE))
    return [file.path for file in files if file and len(file.data) > MAX_FILE_BYTES]


def _files(finder: Finder, names: Collection[str], others: str) -> Iterator[SourceFile]:
    """The files of code, the scripts with a `#!` line and the `others` that hold one of the names."""
    paths = (path for path in finder.candidates(*sorted(names)) if _is_wanted(path, f"{others}|{_NO_ENDING}"))
    files = (file for file in map(finder.tree.file, paths) if file)
    wanted = (file for file in files if _is_wanted(file.path, others) or file.data.startswith(b"#!"))
    return (file for file in wanted if mentioned(file, names))


def _is_shell(file: SourceFile) -> bool:
    return not file.language and bool(re.search(_SCRIPTS, file.path) or re.match(r"#!.*sh\b", file.text))


def _is_wanted(path: str, others: str) -> bool:
    return bool(language_of(path) or re.search(others, path))


def _holds_qualifier(file: SourceFile, query: Query) -> bool:
    return all(has_word(file.text, owner) or has_word(file.path, owner) for owner in query.owners[-1:])


def _is_unparsed(file: SourceFile, name: str) -> bool:
    return not file.language or bool(file.why_unreadable) or may_hide(file, name)


def _has_errors(file: SourceFile) -> bool:
    return file.root.find(kind="ERROR") is not None


def _is_in_macro(file: SourceFile, name: str) -> bool:
    return any(has_word(macro.text(), name) for macro in implicit_of(file).macros(file))


def _word(name: str) -> str:
    return rf"(?<!\w){re.escape(name)}(?!\w)"


def _lines(finder: Finder, file: SourceFile, pattern: str) -> Iterator[Place]:
    numbers = (number for number, line in enumerate(file.lines, 1) if re.search(pattern, line))
    return (Place.at(finder.tree, file.path, number, "", "text") for number in numbers)
