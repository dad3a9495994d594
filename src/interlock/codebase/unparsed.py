"""Mentions of a name in text that interlock does not parse. Each is a reason for doubt, never a definition."""

import re
from collections.abc import Collection, Iterator

from interlock.codebase.finder import Finder, is_own
from interlock.codebase.lookup import Place
from interlock.codebase.query import Query
from interlock.languages.catalogue import language_of
from interlock.languages.facts import Facts
from interlock.languages.implicit import implicit_of
from interlock.languages.mentions import has_word, mentioned
from interlock.languages.scopes import may_hide
from interlock.model.snapshot import MAX_FILE_BYTES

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
    for facts in _files(finder, [name], f"{_OTHER_CODE}|{_SCRIPTS}"):
        if not (is_own(facts.path) and facts.path.endswith(query.path)):
            continue
        if _is_shell(facts):  # most words there are other programs' arguments
            defines = rf"^\s*(?:function\s+{re.escape(name)}\b|(?:export\s+)?{re.escape(name)}(?:=|\s*\(\)))"
            yield from () if query.owners else _lines(finder, facts, defines)
        elif _holds_qualifier(facts, query) and (_is_unparsed(facts, name) or _is_in_macro(facts, name)):
            yield from _lines(finder, facts, _word(name))


def possible_uses(finder: Finder, names: Collection[str]) -> Iterator[Place]:
    """The lines that hold a name in templates, in other languages, and in files that do not parse."""
    for facts in _files(finder, names, f"{_OTHER_CODE}|{_TEMPLATES}"):
        for name in mentioned(facts, names):
            if not _is_shell(facts) and (_is_unparsed(facts, name) or facts.derive(_has_errors)):
                yield from _lines(finder, facts, _word(name))


def uses_by_string(finder: Finder, name: str, qualifiers: Collection[str]) -> Iterator[Place]:
    """The strings that are the name, a path to it or a type with it, and the settings that name it with a qualifier."""
    for facts in _files(finder, [name], f"{_SETTINGS}|{_SCRIPTS}"):
        if facts.language:
            whole = rf"""(["'])(?:{_IN_A_TYPE}|[.:/#])*{_word(name)}(?:{_IN_A_TYPE})*\1"""
            in_template = rf"""["'][^"']*\{{ ?[\w.]*\.{_word(name)}"""
            yield from _lines(finder, facts, f"{whole}|{in_template}")
        elif mentioned(facts, qualifiers):
            yield from _lines(finder, facts, _word(name))


def uses_by_part(finder: Finder, name: str) -> Iterator[Place]:
    """The strings from which the name may be put together, as `visit_Call` is from `"visit_" + kind`."""
    for cut in (joint.start() for joint in re.finditer(_JOINT, name)):
        start, end = re.escape(name[:cut]), re.escape(name[cut:])
        pattern = rf"""["'`]{start}(?:["'] *\+|\$?\{{|%s)|(?:\+ *["']|\}}|%s){end}["'`]"""
        for facts in finder.sources(name[:cut], name[cut:]):
            yield from _lines(finder, facts, pattern)


def too_large(finder: Finder, name: str) -> list[str]:
    """The files of code that may hold the name beyond the part that is read."""
    files = (finder.tree.facts(path) for path in finder.candidates(name) if _is_wanted(path, _OTHER_CODE))
    return [facts.path for facts in files if facts and len(facts.data) > MAX_FILE_BYTES]


def _files(finder: Finder, names: Collection[str], others: str) -> Iterator[Facts]:
    """The files of code, the scripts with a `#!` line and the `others` that hold one of the names."""
    paths = (path for path in finder.candidates(*sorted(names)) if _is_wanted(path, f"{others}|{_NO_ENDING}"))
    files = (facts for facts in map(finder.tree.facts, paths) if facts)
    wanted = (facts for facts in files if _is_wanted(facts.path, others) or facts.data.startswith(b"#!"))
    return (facts for facts in wanted if mentioned(facts, names))


def _is_shell(facts: Facts) -> bool:
    return not facts.language and bool(re.search(_SCRIPTS, facts.path) or re.match(r"#!.*sh\b", facts.text))


def _is_wanted(path: str, others: str) -> bool:
    return bool(language_of(path) or re.search(others, path))


def _holds_qualifier(facts: Facts, query: Query) -> bool:
    return all(has_word(facts.text, owner) or has_word(facts.path, owner) for owner in query.owners[-1:])


def _is_unparsed(facts: Facts, name: str) -> bool:
    return not facts.language or bool(facts.why_unreadable) or may_hide(facts, name)


def _has_errors(facts: Facts) -> bool:
    return facts.root.find(kind="ERROR") is not None


def _is_in_macro(facts: Facts, name: str) -> bool:
    return any(has_word(macro.text(), name) for macro in implicit_of(facts).macros(facts))


def _word(name: str) -> str:
    return rf"(?<!\w){re.escape(name)}(?!\w)"


def _lines(finder: Finder, facts: Facts, pattern: str) -> Iterator[Place]:
    numbers = (number for number, line in enumerate(facts.lines, 1) if re.search(pattern, line))
    return (Place.at(finder.tree, facts.path, number, "", "text") for number in numbers)
