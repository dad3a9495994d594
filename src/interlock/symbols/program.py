"""Resolves references through scopes, imports, re-exports and base classes. It reads only the files on the way."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple

from interlock.codebase.resolve import locate
from interlock.codebase.tree import Tree
from interlock.languages.nodes import Node, field_text, line_of_name
from interlock.languages.source_file import SourceFile
from interlock.model.code import Import, Parameter, Signature
from interlock.symbols.names import (
    ANY,
    AWAIT,
    CALL,
    DEFAULT,
    INSTANCE,
    PROMISE,
    SUPER,
    WHOLE,
    Bindings,
    ClassInfo,
    FunctionInfo,
    NameBinding,
    Reference,
    ScopedName,
    describe,
    exported,
    has_resolver,
    may_be_in_parse_error,
    resolver_for,
    resolver_of,
    scopes_around,
)

_MAX_DEPTH = 40  # look-ups within look-ups; Python's own stack ends not far beyond

_MAY_BE_FILLED = ("None", "Optional", "Any", "default")


class CodeSite(NamedTuple):
    """A function, class or object, and the file that it is written in."""

    file: SourceFile
    node: Node

    @property
    def place(self) -> str:
        return f"{self.file.path}:{line_of_name(self.node)}"

    @property
    def name(self) -> str:
        return field_text(self.node, "name")

    @property
    def as_class(self) -> ClassInfo:
        described = describe(self.file, self.node)
        assert isinstance(described, ClassInfo)
        return described

    @property
    def as_function(self) -> FunctionInfo:
        described = describe(self.file, self.node)
        assert isinstance(described, FunctionInfo)
        return described


class ModuleValue(NamedTuple):
    """A module, as one file imports it."""

    importer: str
    written: str
    files: tuple[str, ...]


class FunctionValue(NamedTuple):
    """A function, with its overloads."""

    sites: tuple[CodeSite, ...]
    is_bound: bool = False

    @property
    def info(self) -> FunctionInfo:
        return self.sites[-1].as_function

    @property
    def signatures(self) -> tuple[Signature, ...]:
        """The signatures as a caller sees them, or none if any is unknown."""
        declared = [site.as_function.signature for site in self.sites]
        known = tuple(_without_receiver(found) if self.is_bound else found for found in declared if found)
        return known if len(known) == len(declared) else ()


class ClassValue(NamedTuple):
    """A class, or with `is_instance` something of that class."""

    site: CodeSite
    is_instance: bool = False
    is_exact: bool = True
    """False where it may be of a subclass."""
    skips_own: bool = False
    """Whether its own members are skipped, as with `super`."""


class Promise(NamedTuple):
    """The result of an async call, before it is awaited."""

    result: "Value"


class Opaque(NamedTuple):
    """A name that is certainly declared, with a value that cannot be resolved."""

    file: SourceFile


class Missing(NamedTuple):
    """A name that certainly does not exist."""

    name: str
    owner: ModuleValue | ClassValue | SourceFile | None
    """The file, for a name that nothing binds. None for a module."""


Value = ModuleValue | FunctionValue | ClassValue | Promise | Opaque | Missing | None
"""What a reference leads to. None is a value that cannot be resolved."""


def file_of(value: Value) -> str:
    """Return the path of the file in which a value is written, or nothing."""
    if isinstance(value, ModuleValue):
        return value.files[0] if value.files else ""
    if isinstance(value, FunctionValue):
        return value.sites[0].file.path
    return (
        value.site.file.path if isinstance(value, ClassValue) else value.file.path if isinstance(value, Opaque) else ""
    )


def _without_receiver(signature: Signature) -> Signature:
    takes_it = signature.parameters and signature.parameters[0].kind in ("positional", "either")
    return signature._replace(parameters=signature.parameters[1:]) if takes_it else signature


class Program:
    """Resolves references in one tree, and caches the results."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._values: dict[Hashable, Value] = {}
        self._mros: dict[CodeSite, list[CodeSite | None]] = {}
        self._depth = 0

    def source(self, path: str) -> SourceFile | None:
        """Return a file if its names can be resolved."""
        file = self.tree.file(path)
        return file if file and has_resolver(path) and not file.why_unreadable else None

    def value(self, file: SourceFile, reference: Reference) -> Value:
        """Return what a reference in a file leads to."""
        value = self._start(file, reference)
        for step in reference.steps:
            value = self.step(value, step)
        return value

    def step(self, value: Value, step: str) -> Value:
        """Return a value's member, or the result of a step such as `CALL`."""
        if isinstance(value, FunctionValue) and value.info.is_property:
            value = self.result(value)
        if value is None or isinstance(value, (Missing, Opaque)):
            return None
        if step == CALL:
            return self.result(value)
        if step == AWAIT:
            return value.result if isinstance(value, Promise) else value
        if step == PROMISE:
            return Promise(value)
        if isinstance(value, ClassValue):
            return self._step_from_type(value, step)
        if isinstance(value, ModuleValue):
            return self._in_module(value, step)
        return value if step == INSTANCE else None

    def result(self, called: Value) -> Value:
        """Return what a call of the value gives."""
        if isinstance(called, ClassValue):
            return called._replace(is_instance=True) if not called.is_instance else None
        if not isinstance(called, FunctionValue):
            return None
        returned = ((site.file, reference) for site in called.sites for reference in site.as_function.returns)
        result = self._memoized((CALL, called), lambda: _common_value([self.value(*pair) for pair in returned]))
        is_async = any(signature.is_async for signature in called.signatures)
        return Promise(result) if is_async and not isinstance(result, Promise) else result

    def mro(self, site: CodeSite) -> list[CodeSite | None]:
        """Return a class and its ancestors, in the order in which members are looked for. None is an unknown base."""
        if site not in self._mros:
            self._mros[site] = [site, None]  # for a class that seems to inherit from itself
            inherited = [ancestor for base in site.as_class.bases for ancestor in self.mro_of_base(site.file, base)]
            # An ancestor that two bases share comes after both.
            last_of_each = (one for after, one in enumerate(inherited, 1) if not one or one not in inherited[after:])
            self._mros[site] = [site, *last_of_each]
        return self._mros[site]

    def mro_of_base(self, file: SourceFile, base: Reference) -> list[CodeSite | None]:
        value = self.value(file, base)
        return self.mro(value.site) if isinstance(value, ClassValue) else [None]

    def declared(self, file: SourceFile, declarations: list[NameBinding]) -> Value:
        """Return the value that all the declarations of one name agree on."""
        is_shared = any(found.kind in ("function", "variable") for found in declarations)
        # Where a value and a type share a name, code that runs means the value.
        references = [found.value for found in declarations if found.value and not (is_shared and found.kind == "type")]
        key = (file, declarations[0].node, declarations[0].name)
        common = self._memoized(key, lambda: _common_value([self.value(file, reference) for reference in references]))
        return common or Opaque(file)

    def _memoized(self, key: Hashable, work: Callable[[], Value], on_cycle: Value = None) -> Value:
        """Cache the result of `work`. If the work asks for its own result, it gets `on_cycle`."""
        if key not in self._values and self._depth < _MAX_DEPTH:
            self._values[key] = on_cycle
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
        if isinstance(start, ScopedName):
            return self._named(file, start)
        if isinstance(start, Import):
            return self._imported(file, start)
        site = CodeSite(file, start)
        return ClassValue(site) if isinstance(describe(file, start), ClassInfo) else FunctionValue((site,))

    def _named(self, file: SourceFile, name: ScopedName) -> Value:
        resolver, is_certain = resolver_of(file), True
        for scope in scopes_around(file, name.node):
            if name.text in scope:
                return self.declared(file, scope[name.text])
            found = self._through_wildcards(file, scope, name.text)
            if found and not isinstance(found, Missing):
                return found
            is_certain = is_certain and found is not None
        if resolver.packages_need_no_import:
            return self._module(file.path, name.text)
        submodule = resolver.submodule(".", (file.path,), name.text)
        if submodule and any(f"{found.module}.".startswith(f"{submodule}.") for found in file.imports):
            return self._module(file.path, submodule)  # importing from a submodule binds it in its package
        is_certain = is_certain and not resolver.is_built_in(name.text) and not may_be_in_parse_error(file, name.text)
        return Missing(name.text, file) if is_certain else None

    def _through_wildcards(self, file: SourceFile, scope: Bindings, name: str) -> Value:
        def search() -> Value:
            found = [self._from_wildcard(file, wildcard, name) for wildcard in reversed(scope[ANY])]
            return next((value for value in found if value and not isinstance(value, Missing)), _all_missing(found))

        if ANY not in scope:
            return Missing(name, file)
        return self._memoized((ANY, file, scope[ANY][0].node, name), search, Missing(name, file))

    def _from_wildcard(self, file: SourceFile, wildcard: NameBinding, name: str) -> Value:
        holder = self.value(file, wildcard.value) if wildcard.value else None
        if isinstance(holder, ModuleValue) and len(holder.files) == 1:
            source = self.source(holder.files[0])
            if source and not resolver_of(source).in_wildcard(source, name):
                return Missing(name, holder)
        return self.step(holder, name)

    def _imported(self, file: SourceFile, imported: Import) -> Value:
        module = self._module(file.path, imported.module)
        if not isinstance(module, ModuleValue):
            return None if imported.name else module
        if not imported.name:
            return self._whole(module) or module
        if module.files == (file.path,) and (submodule := self._submodule(module, imported.name)):
            return submodule  # a package that imports its own submodule
        return self._in_module(module, imported.name)

    def _module(self, importer: str, written: str) -> Value:
        files = locate(self.tree, importer, written)
        return Missing(written, None) if files is None else ModuleValue(importer, written, tuple(files))

    def _whole(self, module: ModuleValue) -> Value:
        """Return the function or class that a module exports in its own place, as with `module.exports = f`."""
        file = self.source(module.files[0]) if len(module.files) == 1 else None
        if file is None or WHOLE not in (scope := exported(file)):
            return None
        whole = self.declared(file, scope[WHOLE])
        return whole if len(scope) == 1 and not isinstance(whole, Opaque) else None

    def _in_module(self, module: ModuleValue, name: str) -> Value:
        is_certain = True
        for path in sorted(module.files, key=lambda path: f"/{name}." not in path):
            file = self.source(path)
            if file is None or (len(module.files) > 1 and name.rpartition(".")[2] not in file.text):
                is_certain = False
            elif name in (scope := exported(file)):
                return self.declared(file, scope[name])
            elif len(module.files) == 1:
                found = self._exported_in_bulk(file, scope, name)
                if found and not isinstance(found, Missing):
                    return found
                is_certain = found is not None and not may_be_in_parse_error(file, name)
        return self._submodule(module, name) or (Missing(name, module) if is_certain else None)

    def _exported_in_bulk(self, file: SourceFile, scope: Bindings, name: str) -> Value:
        if WHOLE not in scope:
            return self._through_wildcards(file, scope, name)
        whole = self.declared(file, scope[WHOLE])
        if name == DEFAULT:
            return whole
        return None if ANY in scope else self.step(whole, name)

    def _submodule(self, module: ModuleValue, name: str) -> Value:
        written = resolver_for(module.importer).submodule(module.written, module.files, name)
        found = self._module(module.importer, written) if written else None
        return found if isinstance(found, ModuleValue) else None

    def _step_from_type(self, owner: ClassValue, step: str) -> Value:
        if step == INSTANCE:
            return owner._replace(is_instance=True, is_exact=False)
        if step == SUPER:
            return ClassValue(owner.site, is_instance=True, skips_own=True)
        mro = self.mro(owner.site)[owner.skips_own :]
        for site in mro:
            if site is None:
                return None
            if step in site.as_class.members:
                return _as_member(self.declared(site.file, site.as_class.members[step]), site, step, owner)
            if resolver_of(site.file).has_detached_methods and (found := self._detached_method(site, step)):
                return found
        whole_line = [site for site in self.mro(owner.site) if site]
        is_open = any(ANY in site.as_class.members or step in site.as_class.built_in for site in whole_line)
        return (
            None
            if is_open or any(may_be_in_parse_error(site.file, step) for site in whole_line)
            else Missing(step, owner)
        )

    def _detached_method(self, site: CodeSite, name: str) -> Value:
        """Return a method that is declared outside its type, in the same file or package."""
        files = locate(self.tree, site.file.path, ".") or [site.file.path]
        found = self._in_module(ModuleValue(site.file.path, ".", tuple(files)), f"{site.name}.{name}")
        return None if isinstance(found, Missing) else found


def _as_member(value: Value, holder: CodeSite, name: str, owner: ClassValue) -> Value:
    if not isinstance(value, FunctionValue) or value.is_bound or holder.as_class.members[name][0].kind == "field":
        return value
    if value.info.is_property and not owner.is_instance:
        return None
    binds = value.info.binds
    return value._replace(is_bound=binds == "class" or (binds == "instance" and owner.is_instance))


def _common_value(values: list[Value]) -> Value:
    """Return the value that all are, or None.

    A missing one gives None too: the fault lies with the declaration that names it, and not with that one's users.
    """
    functions = [value for value in values if isinstance(value, FunctionValue)]
    if functions and len(functions) == len(values) and len({function.is_bound for function in functions}) == 1:
        return functions[0]._replace(
            sites=tuple(dict.fromkeys(site for function in functions for site in function.sites))
        )
    identities = {_identity(value) for value in values}
    return values[0] if len(identities) == 1 and not isinstance(values[0], Missing) else None


def _identity(value: Value) -> Hashable:
    if isinstance(value, ModuleValue):
        return value.files or value.written
    return (value.site, value.is_instance) if isinstance(value, ClassValue) else value


def _all_missing(values: Iterable[Value]) -> Value:
    return None if None in (found := list(values)) else found[0]


class Callee(NamedTuple):
    """The signatures that a call must fit."""

    site: CodeSite
    signatures: tuple[Signature, ...]
    info: FunctionInfo


def callee_of(program: Program, value: Value) -> Callee | None:
    """Return what a call of the value must fit, or None if its parameters are unknown."""
    if isinstance(value, FunctionValue):
        return Callee(value.sites[-1], value.signatures, value.info) if value.signatures else None
    if isinstance(value, ClassValue) and (value.skips_own or not value.is_instance):
        return _constructor(program, value)
    return None


def inherits_from(program: Program, site: CodeSite, ancestor: CodeSite) -> bool:
    return site != ancestor and ancestor in (*program.mro(site), *_interfaces(program, site))


def interface_member(program: Program, site: CodeSite, name: str) -> Value:
    """Return a member as the interfaces that a class implements declare it."""
    holder = next((interface for interface in _interfaces(program, site) if name in interface.as_class.members), None)
    return program.step(ClassValue(holder, is_instance=True), name) if holder else None


def missing_required_members(program: Program, site: CodeSite) -> dict[str, CodeSite]:
    """Return the members that a class must define and does not, each with the class that requires it."""
    mro = [ancestor for ancestor in program.mro(site) if ancestor]
    if None in program.mro(site) or any(ANY in ancestor.as_class.members for ancestor in mro):
        return {}
    if not any(ancestor.as_class.enforces_required for ancestor in mro):
        return {}
    defined: set[str] = set()
    unmet: dict[str, CodeSite] = {}
    for ancestor in (*mro, *_interfaces(program, site)):
        required = ancestor.as_class.required
        unmet |= dict.fromkeys(sorted(required - defined - unmet.keys()), ancestor)
        defined |= ancestor.as_class.members.keys() - required if ancestor in mro else set()
    return unmet


def _interfaces(program: Program, site: CodeSite) -> Iterator[CodeSite]:
    for ancestor in filter(None, program.mro(site)):
        for interface in ancestor.as_class.interfaces:
            yield from filter(None, program.mro_of_base(ancestor.file, interface))


def _constructor(program: Program, built: ClassValue) -> Callee | None:
    mro = program.mro(built.site)[built.skips_own :]
    for position, site in enumerate(mro):
        if site is None or not (name := site.as_class.constructor):
            return None
        if name in site.as_class.members:
            return callee_of(program, program.step(ClassValue(site, is_instance=True), name))
        if site.as_class.generates != "nothing":
            return _generated(mro if site.as_class.generates == "model" else mro[position:])
    # With `super`, the next in line may be any class that a subclass mixes in.
    if built.skips_own and not mro:
        return None
    return Callee(built.site, (Signature(()),), FunctionInfo())


def _generated(mro: list[CodeSite | None]) -> Callee | None:
    """Return the constructor that a dataclass, a named tuple or a model generates from its fields."""
    classes = [site.as_class for site in reversed(mro) if site]
    if mro[0] is None or len(classes) < len(mro) or any(one.fields is None for one in classes):
        return None
    is_model = any(one.generates == "model" for one in classes)
    having_fields = (one for one in classes if is_model or one.generates == "record")
    fields = {field.name: field for one in having_fields for field in one.fields or ()}.values()
    parameters = _of_model(fields) if is_model else sorted(fields, key=lambda field: field.kind != "either")
    return Callee(mro[0], (Signature(tuple(parameters)),), FunctionInfo())


def _of_model(fields: Iterable[Parameter]) -> Iterator[Parameter]:
    """Yield a model's parameters. It ignores unknown keywords, and may fill a field that admits None by itself."""
    for field in fields:
        is_optional = field.optional or field.name[0] == "_" or any(word in field.type for word in _MAY_BE_FILLED)
        yield field._replace(kind="keyword", optional=is_optional)
    yield Parameter("data", "keyword-rest", True)
