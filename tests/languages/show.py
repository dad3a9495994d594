"""Prints a file's syntax tree, and what interlock reads from it.

    python -m tests.languages.show FILE [GRAMMAR]

With a grammar's name it prints only the tree, so the language needs no data file yet.
"""

import sys
from pathlib import Path

from interlock.codebase.touched_tests import read_tests
from interlock.codebase.tree import Tree
from interlock.languages.nodes import parse
from interlock.languages.source_file import SourceFile
from interlock.languages.syntax import new_parse_error
from interlock.languages.test_paths import is_test_path
from interlock.languages.testing.outline import dialect_of, outline_of
from interlock.model.snapshot import Overlay

# ast-grep cannot list a node's fields, so these are tried. They are those of the grammars in use, and Swift's.
FIELDS = """
accessors alias alternative alternatives argument arguments array attribute attributes begin block body bound_identifier
bounds capacity captures cause channel class clause clauses close_tag code collection communication computed_value
condition conditional_expressions consequence constrained_type constraint constructed_type constructor content
data_contents declaration declaration_kind declarator decorator default_type default_value definition dimensions doc
element else end end_tag error exceptions expr expression external_name field final finalizer flags format_specifier
function guard handler identifier if_false if_nil if_true increment index index_type inherits_from init initialize
initializer inner interfaces interpolation item key kind label left length lhs list locals macro method modifiers module
module_name modules mutability name object op open_tag operand operation operator operators optional_chain outer package
parameter parameters params path pattern permits prefix property qualifier rank raw_value readonly receiver resources
result return_expression return_type returns rhs right scope sign source start static_modifier subject subscript suffix
superclass superclasses table tag target text trait type type_arguments type_parameters update value variable visibility
"""


def tree_lines(node, label="", depth=0):
    """Yield a line for each named node, and for each other one that is in a field."""
    children = node.named_children()
    yield f"{'  ' * depth}{label}{node.kind()}" + ("" if children else f" {node.text()[:60]!r}")
    fields = {field: node.field_children(field) for field in FIELDS.split()} if node.children() else {}
    for child in node.children():
        label = "".join(f"{field}: " for field, members in fields.items() if child in members)
        if child.is_named() or label:
            yield from tree_lines(child, label, depth + 1)


def describe(file):
    yield from tree_lines(file.root)
    yield f"\nsyntax error: {new_parse_error(None, file)}"
    yield from (f"{each}" for each in file.imports)
    for each in file.definitions:
        yield f"{each.kind} {each.qualified_name}({', '.join(one.name for one in each.signature.parameters)})"
    yield f"test path: {is_test_path(file.path)}, collected: {dialect_of(file).is_collected(file.path)}"
    outline = outline_of(file)
    for scope in outline.scope.walk():
        yield f"scope {scope.name!r}: helpers {list(scope.definitions)}, hooks {len(scope.before + scope.after)}"
    tests = read_tests(Tree(Overlay(None, {file.path: file.data})), outline.tests, ())
    for declaration, test in zip(outline.tests, tests, strict=True):
        yield f"\ntest {' > '.join(declaration.names)}, line {declaration.line} {declaration.hidden}"
        yield f"  program: {dialect_of(file).program(declaration, lambda term: term)}"
        for assertion in test.assertions:
            yield f"  {assertion.predicate} {[each.kind for each in assertion.suppressors]}"


if __name__ == "__main__":
    path, *grammar = sys.argv[1:]
    source = SourceFile(path, Path(path).read_bytes())
    print(*(tree_lines(parse(source.text, grammar[0])) if grammar else describe(source)), sep="\n")
