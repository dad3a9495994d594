"""Cargo's targets and workspaces, and the settings of nextest and tarpaulin."""

from collections.abc import Iterator

from interlock.languages.source_file import SourceFile
from interlock.languages.test_config.documents import Table, flattened, from_toml, listed, table, texts
from interlock.languages.test_config.limits import from_settings, limits_of, path_pattern
from interlock.languages.test_config.model import Limit, Settings


def read(file: SourceFile) -> Iterator[Settings]:
    document = from_toml(file)
    if file.path.endswith("Cargo.toml"):
        yield Settings("cargo", (*_targets(document), *_workspace(document)))
    else:
        usual = {"profile": {name: table(document, "profile", name) for name in ("default", "ci")}}
        yield Settings("cargo", from_settings("cargo", flattened(document | usual)))


def _targets(manifest: Table) -> Iterator[Limit]:
    tests = [table(test) for test in listed(manifest.get("test"))]
    files = [f"tests/{test.get('name')}{{,.rs}}" if "path" not in test else str(test["path"]) for test in tests]
    programs = [table(program) for program in listed(manifest.get("bin"))]
    for target in [table(manifest, "lib")] if "lib" in manifest else programs:
        own = "^/src/" if "lib" in manifest else path_pattern(str(target.get("path", "src/main.rs")))
        yield from (Limit("except", f"{key} = false", "", own) for key in _switched_off(target))
    for test, file in zip(tests, files, strict=True):
        yield from (Limit("except", f"{key} = false", "", path_pattern(file)) for key in _switched_off(test))
        if features := texts(test.get("required-features")):
            yield Limit("except", "required-features", " ".join(features), path_pattern(file), unsure=True)
    if table(manifest, "lib").get("doctest") is False:
        yield Limit("lenient", "doctest = false")
    if table(manifest, "package").get("autotests") is False:
        listed_files = "|".join(map(path_pattern, files)) or "$"
        # One listed file may bring in the others as modules.
        yield Limit("except", "autotests = false", "", rf"^(?!{listed_files})/tests/[^/]+$", unsure=bool(tests))


def _switched_off(target: Table) -> list[str]:
    return [key for key in ("test", "harness") if target.get(key) is False]


def _workspace(manifest: Table) -> Iterator[Limit]:
    workspace, own = table(manifest, "workspace"), ["src", "tests"] if "package" in manifest else []
    for key in ("members", "default-members"):
        if members := texts(workspace.get(key)):
            # A path dependency is a member unlisted, and `--workspace` overrides the default members.
            yield from (limit._replace(unsure=True) for limit in limits_of("only_path", key, members + own))
    yield from limits_of("except_path", "exclude", texts(workspace.get("exclude")))
