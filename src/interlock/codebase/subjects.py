"""What a change takes out of the source that a test could have named."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from posixpath import normpath, splitext

from interlock.codebase.change import Change
from interlock.codebase.routes import closeness, declared_routes, requested_routes
from interlock.codebase.routes.rails import singular
from interlock.codebase.routes.route import Route
from interlock.codebase.source_change import is_source
from interlock.codebase.test_files import CODE_PATTERNS, words_of
from interlock.codebase.tree import Tree
from interlock.languages.source_file import SourceFile
from interlock.languages.testing.source import declared_names, definitions_in_source
from interlock.model.terms import Term
from interlock.model.tests import Test

_MARKUP = (
    *(".html", ".htm", ".jsx", ".tsx", ".vue", ".svelte", ".astro", ".jinja", ".j2", ".hbs", ".ejs", ".tmpl"),
    *(".erb", ".haml", ".slim", ".blade.php", ".twig"),
)
_MIGRATION = r"(?:^|/)(?:db/migrate|[mM]igrations)/"
_COMMAND = r"(?i:command|parser|\bUse:|\$signature|argv|args\b)"
_LONGEST_TEXT = 200
_DEFINITION = (
    r"\b(?:def|fn|func|fun|module|object|function\*?|class|struct|enum|type|record|export const)"
    r"\s+(?:\([^()]*\) |self\.|(?<=fun )(?:<[^(\n]*?> )?(?:[^(\n]*\.)?)?(\w+)"
    r"|(?m:^)[ \t]+(?:[\w<>\[\],]+ ){0,5}(\w+)\([^()\n;]*\)[^=\n;()]*(?:\{|=>|\n *\{)"
)


class Removals:
    """Each answer is worked out when it is first asked for. Most changes to tests ask for none."""

    def __init__(self, change: Change) -> None:
        self._change = change
        files = [file for file in (*change.files, *change.unparsed) if is_source(change.new, file.path)]
        self._old = [file.old for file in files if file.old]
        self._new = [file.new for file in files if file.new]
        self._deleted = {file.path for file in files if file.new is None}
        self._found: dict[str, bool] = {}

    def include_subject(self, test: Test, inputs: list[Term], expected: list[Term]) -> bool:
        """Return whether anything that these terms of a test name is gone, and not just renamed or moved."""
        file = self._change.old.file(test.path)
        names = _names_in([*inputs, *expected]) | _described_by(test)
        return (
            any(self._lost_name(name, names, file) for name in sorted(names))
            or (file is not None and self._lost_import(file, names | words_of(test.text)))
            or any(map(self._lost_route, requested_routes(inputs)))
            or any(self._lost_file(text) or self._lost_option(text) for text in _texts_in(inputs))
            or any(map(self._lost_page_text, _texts_in([*inputs, *expected])))
        )

    def has_undeclared(self, name: str) -> bool:
        return name in self._undeclared

    @cached_property
    def renames(self) -> dict[str, str]:
        """The new name of each definition that lives on under one."""
        old, new = (
            {each.name: each for file in _parsed(side) for each in definitions_in_source(file)}
            for side in (self._old, self._new)
        )
        bodies = {_anonymous(name, new[name].body): name for name in sorted(new.keys() - old.keys())}
        gone = {name: _anonymous(name, old[name].body) for name in old.keys() - new.keys() if len(old[name].body) > 3}
        return {name: bodies[body] for name, body in gone.items() if body in bodies}

    @cached_property
    def _undeclared(self) -> dict[str, list[tuple[str, str]]]:
        """Each name that the source declares in fewer places than it did, with the files and owners that lost it."""
        old, new = (
            {(word, file.path, owner) for file in _parsed(side) for word, owner in file.derive(declared_names)}
            for side in (self._old, self._new)
        )
        gained = {word for word, _, _ in new - old}
        lost: dict[str, list[tuple[str, str]]] = {}
        for word, path, owner in old - new:
            if word not in gained:
                lost.setdefault(word, []).append((path, owner))
        return lost

    def _lost_name(self, name: str, used: set[str], test_file: SourceFile | None) -> bool:
        """Where the word is still about, the test has to point at the very class, function or module that lost it."""
        if name not in self._undeclared or name in self.renames:
            return False
        return not self._still_has(_word(name), name) or any(
            (owner and _stem(owner) in map(_stem, used))
            or (not owner and test_file is not None and _can_see(test_file, path))
            for path, owner in self._undeclared[name]
        )

    def _lost_import(self, test_file: SourceFile, used: set[str]) -> bool:
        for imported in test_file.imports if self._deleted else ():
            beside = normpath(f"{test_file.path}/../{imported.module}")  # a component, in a language that is not read
            paths = self._change.old.resolve(test_file.path, imported) or [beside]
            if imported.alias in used and self._deleted.issuperset(paths):
                declared = (word for file in _parsed(self._new) for word, _ in file.derive(declared_names))
                if imported.name not in declared:
                    return True
        return False

    def _lost_file(self, text: str) -> bool:
        path = text.lstrip("./")
        deleted = (each for each in self._change.touched if "." in path and f"/{each}".endswith(f"/{path}"))
        tree = self._change.new
        moved = {old for old, new in self._change.new_paths.items() if splitext(old)[1] == splitext(new)[1]}
        return any(not (tree.exists(each) or tree.is_test(each) or each in moved) for each in deleted)

    def _lost_route(self, request: Route) -> bool:
        was, now = (
            max(
                (closeness(route, request, file) for file in side for route in file.derive(declared_routes)),
                default=0,
            )
            for side in (self._old, self._new)
        )
        return now // 2 < was // 2 or now == 0 < was

    def _lost_option(self, text: str) -> bool:
        """Return whether the string holds a flag, a query parameter, a setting or a subcommand that is gone."""
        for flag in re.findall(r"(?<!\S)--?([A-Za-z][\w-]+)", text):
            if self._lost_string(f"--{flag}") or self._lost_string(flag) or self._lost_declaration(flag):
                return True
        parameters = re.findall(r"[?&](\w+)=", text) + re.findall(r"^[A-Z]+_[A-Z_]+$", text)
        return any(self._lost(_word(name), name) for name in parameters) or self._lost_command(text)

    def _lost_command(self, text: str) -> bool:
        if not re.fullmatch(r"[a-z][\w:-]+", text):
            return False
        declaration = rf"{_COMMAND}[^\n]{{0,40}}[\"'`]{text}[\"'`\s]"
        name = text.replace("-", "_")
        by_function = rf"\.command\(.*\n(?:.*\n){{0,12}}?(?:async )?def {name}\("
        variant = name.title().replace("_", "")
        by_variant = rf"Subcommand[^{{]*\{{[\s\S]*?\n    {variant}\b"
        quoted = ((declaration, quote + text) for quote in "\"'`")
        forms = (*quoted, (by_function, f"def {name}("), (by_variant, f"    {variant}"))
        return any(self._had(pattern, word) and not self._still_has(pattern, "") for pattern, word in forms)

    def _lost_declaration(self, flag: str) -> bool:
        """Return whether the parameter or the field that a flag is made from is gone."""
        name = flag.replace("-", "_")
        return name in self._undeclared and not self._still_has(re.escape(f"--{flag}"), flag)

    def _lost_page_text(self, text: str) -> bool:
        """Return whether a page no longer has this text, or the class or id that it selects."""
        pages = [file for file in self._old if file.path.endswith(_MARKUP)]
        for piece in [text, *re.findall(r"(?:^| )\w*[.#]([\w-]+)|=[\"']?([\w-]+)", text)] if pages else ():
            word = "".join(piece).strip()
            shown = rf"(?:>[^<>{{}}=;]*|[\w-]=[\"'][^\"'\n]*){_word(word)}"
            was_shown = len(word) > 2 and any(word in page.text and re.search(shown, page.text) for page in pages)
            if was_shown and not any(re.search(_word(word), file.text) for file in self._new):
                return True
        return False

    def _lost_string(self, value: str) -> bool:
        return self._lost(rf"[\"'`](?:-\w,? )?{re.escape(value)}(?:[\"'`=]| [<\[])", value)

    def _lost(self, pattern: str, word: str) -> bool:
        """Return whether the source had the pattern and no longer has. Unchanged files that hold `word` count."""
        return self._had(pattern, word) and not self._still_has(pattern, word)

    def _had(self, pattern: str, word: str) -> bool:
        """Return whether a changed file had the pattern, every match of which holds `word`."""
        return any(word in file.text and file.derive(_has_pattern, pattern) for file in self._old)

    def _still_has(self, pattern: str, word: str) -> bool:
        if pattern not in self._found:
            tree = self._change.new
            kinds = sorted({f"*.{file.path.rpartition('.')[2]}" for file in self._old})
            others = (tree.file(path) for path in (tree.grep([word], kinds) if word else ()) if is_source(tree, path))
            current = (file for file in (*self._new, *others) if file and not re.search(_MIGRATION, file.path))
            texts = (file.derive(_substance) for file in current if word in file.text)
            self._found[pattern] = any(re.search(pattern, text) for text in texts)
        return self._found[pattern]


def defined_among(tree: Tree, names: set[str], *, in_tests: bool) -> set[str]:
    """Return those of the names that the test code seems to define, or else those that the source does."""
    paths = tree.derive(_holding, frozenset(names)) if names else []
    files = (tree.file(path) for path in paths if tree.is_test(path) == in_tests)
    return {name for file in files if file for name in names & file.derive(_definitions)}


def _holding(tree: Tree, names: frozenset[str]) -> list[str]:
    return tree.grep(sorted(names), CODE_PATTERNS)


def _definitions(file: SourceFile) -> set[str]:
    """Return the functions and types that a file seems to define. Parsing all that may would take too long."""
    return {first or second for first, second in re.findall(_DEFINITION, file.derive(_substance))}


def _has_pattern(file: SourceFile, pattern: str) -> bool:
    return re.search(pattern, file.derive(_substance)) is not None


def _substance(file: SourceFile) -> str:
    """Return a file's text less its comment lines and inline tests, without parsing it."""
    return re.sub(r"(?m)^[ \t]*(#|//+|/?\*+)( .*)?$", "", re.split(r"#\[cfg\(test\)\]\s*mod \w+ \{", file.text)[0])


def _parsed(files: list[SourceFile]) -> Iterator[SourceFile]:
    return (file for file in files if file.language and not file.excess)


def _word(word: str) -> str:
    return rf"(?<!\w){re.escape(word)}(?!\w)"


def _names_in(terms: Iterable[Term]) -> set[str]:
    """Return the names, the members, the keys and the symbols."""
    return {
        term.parts[0].name if term.kind == "pair" else term.parts[1].name if term.kind == "item" else term.name
        for term in terms
        if term.kind in ("name", "member", "pair")
        or (term.kind == "item" and len(term.parts) > 1)
        or (term.kind == "text" and term.source.startswith(":"))
    }


def _described_by(test: Test) -> set[str]:
    """Return the classes that a test's suites are named for: `Cart` for `CartTest` or `describe Shop::Cart`."""
    titles = (re.fullmatch(r"(?:\w*::)*([A-Z]\w*?)(?:Tests?|Spec)?", each) for each in test.names[:-1])
    return {title[1] for title in titles if title}


def _stem(word: str) -> str:
    """Return what a class, its table and its instances have in common: `LineItem`, `line_items`, `line_item`."""
    return singular(word.lower().replace("_", ""))


def _texts_in(terms: Iterable[Term]) -> list[str]:
    return sorted({term.name for term in terms if term.kind == "text" and len(term.name) <= _LONGEST_TEXT})


def _can_see(test_file: SourceFile, path: str) -> bool:
    folder, _, file = path.rpartition("/")
    is_neighbour = test_file.path.rpartition("/")[0] == folder.replace("/main/", "/test/")
    modules = {piece for each in test_file.imports for piece in re.findall(r"\w+", f"{each.module} {each.name}")}
    return is_neighbour or not modules.isdisjoint([file.partition(".")[0], folder.rpartition("/")[2]])


def _anonymous(word: str, body: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(token for token in body if token != word)
