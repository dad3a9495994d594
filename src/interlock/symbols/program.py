"""Follows references through scopes, imports, re-exports and base classes. It reads only the files on the way."""

from collections.abc import Callable, Hashable, Iterable

from interlock.codebase.resolve import locate
from interlock.codebase.tree import Tree
from interlock.languages.source_file import SourceFile
from interlock.model.code import Import
from interlock.symbols.names import (
    ANY,
    AWAIT,
    CALL,
    DEFAULT,
    INSTANCE,
    PROMISE,
    SUPER,
    WHOLE,
    Class,
    Declaration,
    Name,
    Reference,
    Scope,
    reader_for,
    reader_of,
)
from interlock.symbols.scopes import describe, exported, may_hide, scopes_around
from interlock.symbols.values import Missing, Module, Opaque, Promise, Routine, Site, Type, Value

_DEEPEST = 40  # look-ups within look-ups; Python's own stack ends not far beyond


class Program:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._values: dict[Hashable, Value] = {}
        self._lineages: dict[Site, list[Site | None]] = {}
        self._depth = 0

    def source(self, path: str) -> SourceFile | None:
        file = self.tree.file(path)
        return file if file and file.language and not file.why_unreadable else None

    def value(self, file: SourceFile, reference: Reference) -> Value:
        value = self._start(file, reference)
        for step in reference.steps:
            value = self.step(value, step)
        return value

    def step(self, value: Value, step: str) -> Value:
        if isinstance(value, Routine) and value.traits.is_property:
            value = self.result(value)
        if value is None or isinstance(value, (Missing, Opaque)):
            return None
        if step == CALL:
            return self.result(value)
        if step == AWAIT:
            return value.result if isinstance(value, Promise) else value
        if step == PROMISE:
            return Promise(value)
        if isinstance(value, Type):
            return self._step_from_type(value, step)
        if isinstance(value, Module):
            return self._in_module(value, step)
        return value if step == INSTANCE else None

    def result(self, called: Value) -> Value:
        if isinstance(called, Type):
            return called._replace(is_instance=True) if not called.is_instance else None
        if not isinstance(called, Routine):
            return None
        returned = ((site.file, reference) for site in called.sites for reference in site.as_function.returns)
        result = self._once((CALL, called), lambda: _agreed([self.value(*pair) for pair in returned]))
        is_async = any(signature.is_async for signature in called.signatures)
        return Promise(result) if is_async and not isinstance(result, Promise) else result

    def lineage(self, site: Site) -> list[Site | None]:
        """A class and its ancestors, in the order in which members are looked for. None is a base out of sight."""
        if site not in self._lineages:
            self._lineages[site] = [site, None]  # for a class that seems to inherit from itself
            inherited = [ancestor for base in site.as_class.bases for ancestor in self.ancestry(site.file, base)]
            # An ancestor that two bases share comes after both.
            last_of_each = (one for after, one in enumerate(inherited, 1) if not one or one not in inherited[after:])
            self._lineages[site] = [site, *last_of_each]
        return self._lineages[site]

    def ancestry(self, file: SourceFile, base: Reference) -> list[Site | None]:
        value = self.value(file, base)
        return self.lineage(value.site) if isinstance(value, Type) else [None]

    def declared(self, file: SourceFile, declarations: list[Declaration]) -> Value:
        """What all the declarations of one name agree on."""
        is_shared = any(found.kind in ("function", "variable") for found in declarations)
        # Where a value and a type share a name, code that runs means the value.
        references = [found.value for found in declarations if found.value and not (is_shared and found.kind == "type")]
        key = (file, declarations[0].node, declarations[0].name)
        agreed = self._once(key, lambda: _agreed([self.value(file, reference) for reference in references]))
        return agreed or Opaque(file)

    def _once(self, key: Hashable, work: Callable[[], Value], meanwhile: Value = None) -> Value:
        """Also ends cycles: a question that leads back to itself gets `meanwhile`."""
        if key not in self._values and self._depth < _DEEPEST:
            self._values[key] = meanwhile
            self._depth += 1
            try:
                self._values[key] = work()
            finally:
                self._depth -= 1
        return self._values.get(key)

    def _start(self, file: SourceFile, reference: Reference) -> Value:
        start = reference.start
        if start is None:
            return None
        if isinstance(start, Name):
            return self._named(file, start)
        if isinstance(start, Import):
            return self._imported(file, start)
        site = Site(file, start)
        return Type(site) if isinstance(describe(file, start), Class) else Routine((site,))

    def _named(self, file: SourceFile, name: Name) -> Value:
        reader, is_certain = reader_of(file), True
        for scope in scopes_around(file, name.node):
            if name.text in scope:
                return self.declared(file, scope[name.text])
            found = self._through_wildcards(file, scope, name.text)
            if found and not isinstance(found, Missing):
                return found
            is_certain = is_certain and found is not None
        if reader.packages_need_no_import:
            return self._module(file.path, name.text)
        submodule = reader.submodule(".", (file.path,), name.text)
        if submodule and any(f"{found.module}.".startswith(f"{submodule}.") for found in file.imports):
            return self._module(file.path, submodule)  # importing from a submodule binds it in its package
        is_certain = is_certain and not reader.is_built_in(name.text) and not may_hide(file, name.text)
        return Missing(name.text, file) if is_certain else None

    def _through_wildcards(self, file: SourceFile, scope: Scope, name: str) -> Value:
        def search() -> Value:
            found = [self._from_wildcard(file, wildcard, name) for wildcard in reversed(scope[ANY])]
            return next((value for value in found if value and not isinstance(value, Missing)), _all_missing(found))

        if ANY not in scope:
            return Missing(name, file)
        return self._once((ANY, file, scope[ANY][0].node, name), search, Missing(name, file))

    def _from_wildcard(self, file: SourceFile, wildcard: Declaration, name: str) -> Value:
        holder = self.value(file, wildcard.value) if wildcard.value else None
        if isinstance(holder, Module) and len(holder.files) == 1:
            source = self.source(holder.files[0])
            if source and not reader_of(source).in_wildcard(source, name):
                return Missing(name, holder)
        return self.step(holder, name)

    def _imported(self, file: SourceFile, imported: Import) -> Value:
        module = self._module(file.path, imported.module)
        if not isinstance(module, Module):
            return None if imported.name else module
        if not imported.name:
            return self._whole(module) or module
        if module.files == (file.path,) and (submodule := self._submodule(module, imported.name)):
            return submodule  # a package that imports its own submodule
        return self._in_module(module, imported.name)

    def _module(self, importer: str, written: str) -> Value:
        files = locate(self.tree, importer, written)
        return Missing(written, None) if files is None else Module(importer, written, tuple(files))

    def _whole(self, module: Module) -> Value:
        """What a module has put in its own place, if that is a function or a class."""
        file = self.source(module.files[0]) if len(module.files) == 1 else None
        if file is None or not reader_of(file).exports or WHOLE not in (scope := exported(file)):
            return None
        whole = self.declared(file, scope[WHOLE])
        return whole if len(scope) == 1 and not isinstance(whole, Opaque) else None

    def _in_module(self, module: Module, name: str) -> Value:
        is_certain = True
        for path in sorted(module.files, key=lambda path: f"/{name}." not in path):
            file = self.source(path)
            if file is None or (len(module.files) > 1 and name.rpartition(".")[2] not in file.text):
                is_certain = False
            elif name in (scope := exported(file)):
                return self.declared(file, scope[name])
            elif len(module.files) == 1:
                found = self._given_in_bulk(file, scope, name)
                if found and not isinstance(found, Missing):
                    return found
                is_certain = found is not None and not may_hide(file, name)
        return self._submodule(module, name) or (Missing(name, module) if is_certain else None)

    def _given_in_bulk(self, file: SourceFile, scope: Scope, name: str) -> Value:
        if WHOLE not in scope:
            return self._through_wildcards(file, scope, name)
        whole = self.declared(file, scope[WHOLE])
        if name == DEFAULT:
            return whole
        return None if ANY in scope else self.step(whole, name)

    def _submodule(self, module: Module, name: str) -> Value:
        written = reader_for(module.importer).submodule(module.written, module.files, name)
        found = self._module(module.importer, written) if written else None
        return found if isinstance(found, Module) else None

    def _step_from_type(self, owner: Type, step: str) -> Value:
        if step == INSTANCE:
            return owner._replace(is_instance=True, is_exact=False)
        if step == SUPER:
            return Type(owner.site, is_instance=True, skips_own=True)
        lineage = self.lineage(owner.site)[owner.skips_own :]
        for site in lineage:
            if site is None:
                return None
            if step in site.as_class.members:
                return _as_member(self.declared(site.file, site.as_class.members[step]), site, step, owner)
            if reader_of(site.file).members_stand_apart and (found := self._declared_apart(site, step)):
                return found
        whole_line = [site for site in self.lineage(owner.site) if site]
        is_open = any(ANY in site.as_class.members or step in site.as_class.built_in for site in whole_line)
        return None if is_open or any(may_hide(site.file, step) for site in whole_line) else Missing(step, owner)

    def _declared_apart(self, site: Site, name: str) -> Value:
        """A method that stands outside its type, in the same file or package."""
        files = locate(self.tree, site.file.path, ".") or [site.file.path]
        found = self._in_module(Module(site.file.path, ".", tuple(files)), f"{site.name}.{name}")
        return None if isinstance(found, Missing) else found


def _as_member(value: Value, holder: Site, name: str, owner: Type) -> Value:
    if not isinstance(value, Routine) or value.is_bound or holder.as_class.members[name][0].kind == "field":
        return value
    if value.traits.is_property and not owner.is_instance:
        return None
    binds = value.traits.binds
    return value._replace(is_bound=binds == "class" or (binds == "instance" and owner.is_instance))


def _agreed(values: list[Value]) -> Value:
    """A use of something that is missing further back is not itself at fault, so that is unknown here."""
    routines = [value for value in values if isinstance(value, Routine)]
    if routines and len(routines) == len(values) and len({routine.is_bound for routine in routines}) == 1:
        return routines[0]._replace(sites=tuple(dict.fromkeys(site for routine in routines for site in routine.sites)))
    identities = {_identity(value) for value in values}
    return values[0] if len(identities) == 1 and not isinstance(values[0], Missing) else None


def _identity(value: Value) -> Hashable:
    if isinstance(value, Module):
        return value.files or value.written
    return (value.site, value.is_instance) if isinstance(value, Type) else value


def _all_missing(values: Iterable[Value]) -> Value:
    return None if None in (found := list(values)) else found[0]
