"""The routes of an ASP.NET application: minimal APIs, FastEndpoints, controllers and Razor pages."""

import re
from collections.abc import Iterator

from interlock.codebase.routes.route import Route, route_at
from interlock.languages.definitions import Definition
from interlock.languages.selectors import select, texts
from interlock.languages.source_file import SourceFile

_VERBS = "Get|Post|Put|Patch|Delete|Head|Options"
_MAPPED = rf'(?m)(?:\.Map|^[ \t]*)({_VERBS})\((?:[\w.]+, )?\$?"([^"\s]*)"'
_PAGE = r"(?:^|/)Pages/(.*?)(?:/?Index)?\.(?:cshtml|razor)$"


def routes_in(file: SourceFile) -> Iterator[Route]:
    """Yield the routes that a page, a controller or a file of endpoints declares."""
    if file.path.endswith((".cshtml", ".razor")) and (page := re.search(r'(?m)^@page\b(?: +"(/.*?)")?', file.text)):
        by_place = re.search(_PAGE, file.path)
        paths = [page[1] or (by_place[1] if by_place else None)]
        yield from (route_at("*", path) for path in paths if path is not None)
    if file.path.endswith(".cs") and not file.excess:
        yield from (route_at(verb.lower(), path) for verb, path in re.findall(_MAPPED, file.text))
        for action in file.definitions if "Controller" in file.text else ():
            is_public = bool(select(action.node, "$self:method_declaration/:modifier=public"))
            if is_public and action.parent and action.parent.name.endswith("Controller"):
                yield from _of_action(action, action.parent)


def _of_action(action: Definition, controller: Definition) -> Iterator[Route]:
    """Yield an action's routes by its attributes, or else by the convention `/controller/action`."""
    verbs = texts(action.node, rf"$:attribute_list/*/name ~ ^Http({_VERBS})$")
    paths, prefixes = _templates(action), _templates(controller)
    own, word = controller.name.removesuffix("Controller"), action.name.removesuffix("Async")
    if not (paths or prefixes):  # a base class may give it a prefix
        by_default = [own, *([""] if own == "Home" else [])] if word == "Index" or verbs else []
        paths = [f"{own}/{word}", f"{own}/{word}/*", *by_default]
    for prefix in prefixes or [""]:
        for path in paths or [""]:
            whole = path.lstrip("~") if path.startswith(("/", "~/")) else f"{prefix}/{path}"
            whole = whole.replace("[controller]", own).replace("[action]", word)
            yield from (route_at(verb.lower(), whole) for verb in verbs or ["*"])


def _templates(definition: Definition) -> list[str]:
    return texts(definition.node, rf'$:attribute_list/* ~ ^(?:Route|Http(?:{_VERBS}))\("(.*?)"')
