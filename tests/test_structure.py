"""Rules for the source that the layer contract cannot state."""

import ast
from collections import defaultdict
from importlib.util import resolve_name
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[1] / "src"


@pytest.fixture(scope="module")
def modules():
    """The imports and class definitions of each module, wherever in it they stand."""
    found = {}
    for file in (SOURCE / "interlock").rglob("*.py"):
        name = ".".join(file.relative_to(SOURCE).with_suffix("").parts)
        nodes = ast.walk(ast.parse(file.read_bytes()))
        kept = [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom | ast.ClassDef)]
        for node in kept:
            if isinstance(node, ast.ImportFrom):
                node.module = resolve_name("." * node.level + (node.module or ""), name.rpartition(".")[0])
        found[name.removesuffix(".__init__")] = kept
    return found


def test_no_class_name_is_defined_twice(modules):
    homes = defaultdict(list)
    for module, nodes in modules.items():
        for node in nodes:
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(module)
    assert {name: places for name, places in homes.items() if len(places) > 1} == {}
