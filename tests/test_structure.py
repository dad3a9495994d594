"""Rules for the source that the layer contract cannot state."""

import ast
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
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


def imported(nodes, modules):
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in modules else node.module for name in names)


def cycles(graph):
    found = []
    while True:
        try:
            TopologicalSorter(graph).prepare()
            return found
        except CycleError as error:
            cycle = error.args[1][::-1]
            found.append(" -> ".join(cycle))
            graph[cycle[0]].remove(cycle[1])


def test_no_import_cycle_even_in_functions_or_for_typing(modules):
    found = cycles({name: set(imported(nodes, modules)) for name, nodes in modules.items()})
    assert not found, "\n".join(found)


def test_a_cycle_through_a_package_is_seen():
    sources = {"shop": "from shop import cart", "shop.cart": "from shop import VERSION"}
    graph = {name: set(imported(ast.parse(text).body, sources)) for name, text in sources.items()}
    assert cycles(graph) == ["shop -> shop.cart -> shop"]


def test_no_class_name_is_defined_twice(modules):
    homes = defaultdict(list)
    for module, nodes in modules.items():
        for node in nodes:
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(module)
    assert {name: places for name, places in homes.items() if len(places) > 1} == {}
