"""What interlock's HTML pages share: the theme, and a way to build markup in which text cannot become a tag."""

import base64
import hashlib
from collections.abc import Iterable
from html import escape
from importlib.resources import files

from interlock.model.text import printable


class Markup(str):
    """HTML that `tag` has built. Any other string is text."""


Child = str | int | None | Iterable["Child"]


def tag(name: str, *children: Child, **attributes: str | int | bool | None) -> Markup:
    """Return an element. A name such as `div.card.open` has its classes, and `data_n` stands for `data-n`."""
    element, *classes = name.split(".")
    given = {"class": " ".join(classes) or None, **attributes}
    written = "".join(
        f' {key.replace("_", "-")}="{"" if value is True else escape(printable(str(value)))}"'
        for key, value in given.items()
        if value is not None and value is not False
    )
    return Markup(f"<{element}{written}>{_content(children)}" + ("" if element == "input" else f"</{element}>"))


def _content(child: Child) -> str:
    if child is None or isinstance(child, Markup):
        return child or ""
    if isinstance(child, str | int):
        return escape(printable(str(child)), quote=False)
    return "".join(map(_content, child))


def asset(package: str, name: str) -> str:
    return files(package).joinpath(name).read_text(encoding="utf-8")


def theme() -> str:
    """Return the style sheet with the colours and type of every page, in light and dark."""
    return asset(__name__, "theme.css")


def script_digest(script: str) -> str:
    """Return the digest by which a page's content security policy lets this script run, and no other."""
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


def document(title: str, body: Markup, style: str, script: str) -> str:
    """Return a page that needs no other file and may fetch nothing."""
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{script_digest(script)}'"
    return (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        f"{tag('title', title)}\n<style>{theme()}{style}</style>\n</head>\n"
        f'<body>\n{body}\n<script type="module">{script}</script>\n</body>\n</html>\n'
    )
