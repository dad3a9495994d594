"""What Go's tests need beyond data: test handles, struct literals, zero values and the output of examples."""

import re
from collections.abc import Iterator

from interlock.languages.catalogue import language_named
from interlock.languages.nodes import Node, field_text, find_kinds, line_of, parts
from interlock.languages.selectors import select
from interlock.languages.testing.lowering import Lowering, bounds, placed
from interlock.languages.testing.outline import Declaration, Expand, Extension, Scope, assemble
from interlock.model.terms import FALSE, NULL, Term, block, call, function, name, number, pair, sequence, text

_ZEROS = {"string": text(""), "bool": FALSE} | dict.fromkeys(("int", "int64", "uint", "float64"), number(0))


def _function(node: Node) -> Term:
    """Return a function in which a `*testing.T` and a testify suite have fixed names, whatever it calls them."""
    parameters, handles = [], {}
    for group in parts(node.field("parameters")):
        for word in [lower(each) for each in group.field_children("name") if each.is_named()] or [name("_")]:
            is_rest = group.kind() == "variadic_parameter_declaration"
            parameters.append(Term("rest", "", [word]) if is_rest else word)
            if field_text(group, "type").lstrip("*").startswith("testing."):
                handles[word.name] = "testing.T"
    for receiver in parts(node.field("receiver")):
        if "suite" in field_text(receiver, "type").lower():
            handles[field_text(receiver, "name")] = "testify.Suite"
    lowered = function(parameters, lower(node.field("body")))
    for binding in lowered.walk() if ".New(" in node.text() else ():
        if binding.kind == "bind" and binding.parts[1].source.startswith(("assert.New(", "require.New(")):
            handles[binding.parts[0].name] = "require"
    for written, handle in handles.items():
        lowered = lowered.renamed(written, handle)
    return lowered


def _slice(node: Node) -> Term:
    operand, *rest = node.children()
    return Term("item", "", [lower(operand), bounds(rest, lower)])


def _variables(node: Node) -> Term:
    words = [lower(each) for each in node.field_children("name") if each.is_named()]
    value = lower(node.field("value")) if node.field("value") else _zero(node.field("type") or node)
    kind = "typed" if node.field("type") else ""
    return Term("bind", kind, [words[0] if len(words) == 1 else sequence(words), value])


def _zero(declared: Node) -> Term:
    """Return what a variable of a type starts as."""
    is_object = declared.kind() in ("struct_type", "qualified_type") or declared.text()[:1].isupper()
    return call("new", lower(declared)) if is_object else _ZEROS.get(declared.text(), NULL)


def _composite(node: Node) -> Term:
    declared = node.field("type")
    value = _literal(node.field("body") or node, declared)
    is_struct = declared is not None and declared.kind() in ("type_identifier", "qualified_type", "generic_type")
    if is_struct and declared and not _fields(declared):
        return call(lower(declared), value)
    return value


def _literal(body: Node, declared: Node | None) -> Term:
    """Return a struct as a map with every field filled in, so that rows read alike however they are written."""
    inner = declared and (declared.field("element") or declared.field("value"))
    fields = _fields(declared) if declared and not inner else {}
    entries = []
    for element, field in zip(parts(body), [*fields, *[""] * len(parts(body))], strict=False):
        if element.kind() == "keyed_element":
            key = _element(parts(element)[0], None)
            key = text(key.name) if key.kind == "name" and not inner else key
            entries.append(pair(key, _element(parts(element)[-1], inner or fields.get(key.name))))
        else:
            entries.append(pair(field, _element(element, fields[field])) if field else _element(element, inner))
    given = {entry.parts[0].name for entry in entries if entry.kind == "pair"}
    entries += [pair(field, _ZEROS.get(kind.text(), NULL)) for field, kind in fields.items() if field not in given]
    return placed(Term("map" if entries and entries[0].kind == "pair" else "list", "", entries), body)


def _element(element: Node, declared: Node | None) -> Term:
    value = (parts(element) or [element])[0]
    return _literal(value, declared) if value.kind() == "literal_value" else lower(value)


def _fields(declared: Node) -> dict[str, Node]:
    """Return the fields of a struct that is declared in place or in the same file, with their types."""
    if declared.kind() == "pointer_type":
        return _fields(parts(declared)[0])
    if declared.kind() == "type_identifier":
        around = (block for ancestor in declared.ancestors() for block in _type_declarations(ancestor))
        found = next((spec for spec in around if field_text(spec, "name") == declared.text()), None)
        declared = (found and found.field("type")) or declared
    fields = select(declared, "$0/*") if declared.kind() == "struct_type" else []
    return {
        word.text(): field.field("type") or field
        for field in fields
        for word in field.field_children("name")
        if word.is_named()
    }


def _type_declarations(node: Node) -> list[Node]:
    if node.kind() not in ("statement_list", "source_file"):
        return []
    found = [child for child in node.named_children() if child.kind() == "type_declaration"]
    return [spec for declaration in found for spec in find_kinds(declaration, ["type_spec"])]


def _output_of(example: Node) -> Term | None:
    comments = find_kinds(example, ["comment"])
    lines = [comment.text().strip("/* \t\n") for comment in comments]
    start = next((index for index, line in enumerate(lines) if re.match("(?i)(unordered )?output:", line)), None)
    if start is None:
        return None
    output = text("\n".join(lines[start:]).partition(":")[2].strip())
    output.line, output.source = line_of(comments[start]), " ".join(lines[start:])
    return output


_LOWERING = Lowering(
    language_named("go"),
    {
        **dict.fromkeys(("function_declaration", "method_declaration", "func_literal"), _function),
        **dict.fromkeys(("var_spec", "const_spec"), _variables),
        "slice_expression": _slice,
        "composite_literal": _composite,
    },
)
lower = _LOWERING.lower


class GoExtension(Extension):
    lowering = _LOWERING

    def revise(self, tests: list[Declaration], scope: Scope) -> Iterator[Declaration]:
        """Yield the tests. Ginkgo's focus hides its other specs, and leaves plain tests alone."""
        for test in tests:
            is_hidden = test.focus is not None and test.node.kind() == "call_expression"
            yield test._replace(marks=(), focus=None, hidden="another spec has the focus" if is_hidden else "")

    def program(self, test: Declaration, expand: Expand) -> Term:
        """Return a test's program, in which an example's `Output:` comment is an assertion on what it prints."""
        lowered = test.lowered(_LOWERING)
        if test.title.startswith("Example") and not test.own_marks and (output := _output_of(test.node)):
            body = lowered.parts[1]
            prints = (each for each in body.walk() if each.title.startswith("Print") and each.kind == "call")
            printed = call("printed", *(argument for each in prints for argument in each.arguments))
            lowered = block(body, call("assertEqual", output, printed, at=output))
        return assemble(test, lowered, expand)


EXTENSION = GoExtension()
