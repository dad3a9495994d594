"""Compares a GraphQL schema before and after a change, and validates the documents that use it against both."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import graphql

from interlock.codebase.tree import Tree
from interlock.contracts import touched
from interlock.contracts.model import USERS, Break, ContractError, ContractSearch, Location, Searched
from interlock.languages.nodes import find_kinds, line_of
from interlock.languages.source_file import SourceFile

_STRINGS = {"python": ["string"], "javascript": ["template_string", "string"], "go": ["raw_string_literal"]}
_DOCUMENT = (
    r"(?:\s|#.*)*+(?:(?:query|mutation|subscription)\b\s*\w*\s*[({@]|fragment\s+\w+\s+on\b|\{\s*[a-z_]\w*\s*[({\w}])"
)
_TAG = r"(?i)(?:gql|graphql)(?:\s*\*/)?[\s(]*$"
_MEMBERS = ("fields", "values", "interfaces", "types", "operation_types")
_RULES = [
    graphql.FieldsOnCorrectTypeRule,
    graphql.FragmentsOnCompositeTypesRule,
    graphql.KnownArgumentNamesRule,
    graphql.KnownTypeNamesRule,
    graphql.PossibleFragmentSpreadsRule,
    graphql.ProvidedRequiredArgumentsRule,
    graphql.ScalarLeafsRule,
    graphql.ValuesOfCorrectTypeRule,
    graphql.VariablesInAllowedPositionRule,
]
"""The rules of validation whose result depends on the schema."""


class _Embedded(NamedTuple):
    text: str
    """With as many lines before it as it has in its file."""
    is_tagged: bool


def graphql_breaks(search: ContractSearch, paths: list[str]) -> list[Break]:
    sides = search.both_sides(paths, _type_definitions)
    before, after = ([each for nodes in side.values() for each in nodes] for side in (sides.old, sides.new))
    if not before or sorted(map(graphql.print_ast, before)) == sorted(map(graphql.print_ast, after)):
        return []
    shared = _rest_of_the_schema(search, paths, before)
    try:
        old, new = _schema([*before, *shared]), _schema([*after, *shared])
        changes = graphql.find_breaking_changes(old, new)
    except (TypeError, graphql.GraphQLError) as error:
        search.not_read(paths[0], f"this schema could not be built: {error}")
        return []
    old_places, new_places = _places([*shared, *before]), _places([*shared, *after])
    found: dict[str, list[Break]] = {}
    for description in (each.description.rstrip(".") for each in changes):
        if name := _subject(description, old_places):
            at = new_places.get(name) or old_places[name]._replace(is_old=True)
            change = (
                f"changed: {description[0].lower()}{description[1:]}"
                if not description.startswith(name)
                else f"changed: {description}"
            )
            found.setdefault(name, []).append(
                Break(f"{name} {len(found.get(name, []))}", f"`{name}`", "is gone" if at.is_old else change, at, [])
            )
    doubt = sides.doubt or ("" if after or shared else "only the schema's file may be gone, and not the service")
    for checkout in search.checkouts if found else ():
        _find_uses(search, checkout, (old, new), found, doubt)
    return [each for breaks in found.values() for each in breaks]


# The schema


def _parse(text: str, path: str) -> list[Any]:
    if not re.sub(r"#.*|\s", "", text):
        return []
    try:
        return list(graphql.parse(graphql.Source(text, path)).definitions)
    except graphql.GraphQLSyntaxError as error:
        raise ContractError(f"{error.message} (line {error.locations[0].line if error.locations else 1})") from error


def _embedded(file: SourceFile) -> Iterator[_Embedded]:
    """Yield a GraphQL file, or each string in code, less what is put into it as it runs."""
    if file.language is None:
        yield _Embedded(file.text, True)
        return
    for node in find_kinds(file.root, _STRINGS[file.language.name]):
        prefix, quote, body = re.split(r"""("{3}|'{3}|["'`])""", node.text(), maxsplit=1)
        if "{" not in body:
            continue
        body, start = body.removesuffix(quote), node.range().start.index
        if "f" in prefix.lower():
            body = re.sub(r"\{\{|\}\}|\{[^{}]*\}", lambda each: each[0][0] if each[0] in ("{{", "}}") else "${}", body)
        pieces = re.split(r"(\$\{[^{}]*\})", body.replace('\\"', '"').replace("\\n", " "))
        for index in range(1, len(pieces), 2):
            so_far = "".join(pieces[:index])
            filler = (
                "$_"
                if so_far.count("(") > so_far.count(")")
                else "__typename"
                if so_far.count("{") > so_far.count("}")
                else ""
            )
            pieces[index] = ("_" if so_far.count('"') % 2 else filler) + "\n" * pieces[index].count("\n")
        is_tagged = bool(re.search(_TAG, file.text[max(0, start - 30) : start])) or body.startswith("#graphql")
        yield _Embedded("\n" * (line_of(node) - 1) + "".join(pieces), is_tagged)


def _type_definitions(tree: Tree, file: SourceFile) -> list[Any]:
    found = []
    for each in _embedded(file):
        if file.language is None or re.search(touched.SCHEMA_DEFINITION, each.text):
            try:
                found += _parse(each.text, file.path)
            except ContractError:
                if each.is_tagged or re.search(r"\btype (?:Query|Mutation) *\{", each.text):
                    raise
    return [each for each in found if not isinstance(each, graphql.ExecutableDefinitionNode)]


def _rest_of_the_schema(search: ContractSearch, changed: list[str], before: list[Any]) -> list[Any]:
    """Return the definitions in the other files. One that mostly repeats the changed ones is a copy: left out."""
    own = Searched(search.change.new)
    files = [
        *own.files_with([" "], touched.GRAPHQL),
        *own.files_with(["gql", "raphql", "raphQL", "ypeDefs", "type_defs"], touched.CODE),
    ]
    files = [each for each in files if each.path not in changed and touched.is_provided(each.path)]
    files = [each for each in files if not own.tree.is_test(each.path) and touched.may_hold_schema(each)]
    known, found = {name for name in _places(before) if "." in name}, []
    for nodes in search.unchanged(files, _type_definitions).values():
        names = {name for name in _places(nodes) if "." in name}
        found += nodes if 2 * len(names & known) <= min(len(names), len(known)) else []
    return found


def _schema(definitions: list[Any]) -> graphql.GraphQLSchema:
    """Return one schema of all the definitions, with those of one name merged and a scalar for each unknown type."""
    merged: dict[str, Any] = {}
    for node in definitions:
        name = getattr(node, "name", None)
        mark = "@" if isinstance(node, graphql.DirectiveDefinitionNode) else ""
        key = mark + name.value if name else "schema"
        merged[key] = _merged(merged.get(key), node)
    used: set[str] = set()

    class TypeNames(graphql.Visitor):
        def enter_named_type(self, node: Any, *_: Any) -> None:
            used.add(node.name.value)

    graphql.visit(graphql.DocumentNode(definitions=tuple(merged.values())), TypeNames())
    unknown = _parse(
        "".join(f"scalar {name}\n" for name in used - merged.keys() - graphql.specified_scalar_types.keys()), ""
    )
    if "schema" in merged and not merged["schema"].operation_types:  # it only carries a directive
        del merged["schema"]
    document = graphql.DocumentNode(definitions=(*merged.values(), *unknown))
    return graphql.build_ast_schema(document, assume_valid=True, assume_valid_sdl=True)


def _merged(first: Any, node: Any) -> Any:
    """Return a definition with the members of both. An extension counts as a definition."""
    base = first or node
    made = getattr(graphql, type(base).__name__.replace("Extension", "Definition"))
    values = {key: getattr(base, key, None) for key in made.keys}
    for key in (each for each in _MEMBERS if first and each in values):
        values[key] = (*(getattr(node, key, None) or ()), *(values[key] or ()))
    return made(**values)


def _places(definitions: Iterable[Any]) -> dict[str, Location]:
    """Return where each type and each of its members is defined, by a name such as `Cook.bio`."""
    found = {}
    for node in (each for each in definitions if getattr(each, "name", None)):
        members = (*(getattr(node, "fields", None) or ()), *(getattr(node, "values", None) or ()))
        for name, each in ((node.name.value, node), *((f"{node.name.value}.{m.name.value}", m) for m in members)):
            found[name] = Location(each.loc.source.name, each.name.loc.start_token.line)
    return found


def _subject(description: str, places: dict[str, Location]) -> str:
    """Return the member, or else the type, that a description of a breaking change is about."""
    words = re.findall(r"\w+(?:\.\w+)?", description)
    types = [each.partition(".")[0] for each in words if each.partition(".")[0] in places]
    members = (*(each for each in words if "." in each), *(f"{owner}.{each}" for owner in types for each in words[:1]))
    return next((each for each in members if each in places), types[-1] if types else "")


# Its uses

_Schemas = tuple[graphql.GraphQLSchema, graphql.GraphQLSchema]


def _find_uses(
    search: ContractSearch, checkout: Searched, schemas: _Schemas, breaks: dict[str, list[Break]], doubt: str
) -> None:
    words = {word for name in breaks for word in _search_words(schemas[0], name)}
    for file in checkout.files_with(words, (*USERS, *touched.GRAPHQL)):
        is_document = file.path.endswith(touched.GRAPHQL)
        if not is_document and not re.search(
            r"\b(?:query|mutation|subscription)\b *\w* *[({@]|\bfragment \w+ on\b|gql|graphql", file.text
        ):
            continue
        code = search.code_of(checkout, file)
        if code is None or (not is_document and ".generated." in file.path):
            continue
        for definition in _operations(search, checkout, code, words):
            for line, names, message in _new_errors(definition, *schemas):
                if candidates := next((breaks[name] for name in names if name in breaks), None):
                    quoted = re.findall(r"'(\w+)'", message)
                    found = max(candidates, key=lambda each: sum(name in each.change for name in quoted))
                    what = "this still uses it" if found.at.is_old else f"this no longer validates: {message}"
                    found.uses.append(checkout.use(code, line, what, doubt))


def _search_words(schema: graphql.GraphQLSchema, name: str) -> set[str]:
    """Return words of which a document that a change to a type or a member breaks holds at least one."""
    owner, _, member = name.partition(".")
    kind = schema.get_type(owner)
    if member and not graphql.is_input_type(kind):
        return {member}
    if kind in (schema.query_type, schema.mutation_type, schema.subscription_type):
        return set(getattr(kind, "fields", ()))
    fields = ((key, each) for other in schema.type_map.values() for key, each in getattr(other, "fields", {}).items())
    typed = ((key, [each.type, *(arg.type for arg in getattr(each, "args", {}).values())]) for key, each in fields)
    return {member or owner, *(key for key, types in typed if any(graphql.get_named_type(t) is kind for t in types))}


def _operations(search: ContractSearch, checkout: Searched, file: SourceFile, words: set[str]) -> Iterator[Any]:
    for each in _embedded(file):
        if (each.is_tagged or re.match(_DOCUMENT, each.text)) and any(word in each.text for word in words):
            try:
                yield from (
                    node for node in _parse(each.text, file.path) if isinstance(node, graphql.ExecutableDefinitionNode)
                )
            except ContractError as error:
                if each.is_tagged:
                    search.not_read(checkout.use(file, 1, "").path, f"this GraphQL document does not parse: {error}")


def _new_errors(
    definition: Any, old: graphql.GraphQLSchema, new: graphql.GraphQLSchema
) -> Iterator[tuple[int, list[str], str]]:
    """Yield each error that only the new schema gives: its line, what the old schema calls that place, and its text.

    A document that selects something which the old schema lacks too is for another service, or was broken before.
    """
    document = graphql.DocumentNode(definitions=(definition,))
    errors = graphql.validate(new, document, _RULES)
    root = getattr(definition, "operation", None)
    lost_root = root is not None and old.get_root_type(root) is not None and new.get_root_type(root) is None
    if not errors and not lost_root:
        return
    known = {id(node) for each in graphql.validate(old, document, _RULES) for node in each.nodes or ()}
    still_wrong = {id(node) for each in errors for node in each.nodes or ()} & known
    if any(id(each) in still_wrong for each in definition.selection_set.selections):
        return
    names = _names_by_node(document, old)
    for node in definition.selection_set.selections if lost_root else ():
        yield node.loc.start_token.line, names[id(node)], "its root type is gone"
    for error in errors:
        nodes = [each for each in error.nodes or () if id(each) not in known]
        for node in nodes[-1:]:
            yield (
                node.loc.start_token.line if node.loc else 1,
                names.get(id(node), []),
                error.message.partition(" Did you mean")[0].rstrip("."),
            )


def _names_by_node(document: graphql.DocumentNode, schema: graphql.GraphQLSchema) -> dict[int, list[str]]:
    """Return the members and types that each node of a document depends on, the closest first."""
    info = graphql.TypeInfo(schema)
    found: dict[int, list[str]] = {}

    class NodeNames(graphql.Visitor):
        def enter(self, node: Any, _key: Any, parent: Any, _path: Any, ancestors: list[Any]) -> None:
            around = [each for each in (*ancestors, parent, node) if isinstance(each, graphql.FieldNode)]
            word = str(getattr(getattr(node, "name", None), "value", None) or getattr(node, "value", ""))
            given = [graphql.get_named_type(each) for each in (info.get_input_type(), info.get_parent_input_type())]
            inputs = [name for each in given if each for name in (f"{each.name}.{word}", each.name)]
            holder, result = info.get_parent_type(), graphql.get_named_type(info.get_type())
            field = [f"{holder.name}.{around[-1].name.value}"] if holder and around else []
            inherited = found.get(id(parent), []) if isinstance(parent, graphql.Node) else []
            found[id(node)] = [*inputs, *field, word, *(each.name for each in (result, holder) if each), *inherited]

    graphql.visit(document, graphql.TypeInfoVisitor(info, NodeNames()))
    return found
