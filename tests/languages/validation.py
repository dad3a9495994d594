"""Finds the mistakes in a language's data file. docs/languages.md describes the format."""

import re
from importlib.util import find_spec
from typing import get_args

from ast_grep_py import SgRoot

from interlock.codebase.resolve import RESOLVERS
from interlock.languages.selectors import parse_selector
from interlock.languages.testing.lowering import NODE_FORMS, TERM_FORMS
from interlock.languages.testing.notation import parse_template
from interlock.languages.testing.outline import Dialect
from interlock.languages.testing.tables import EFFECT_FORMS
from interlock.model.code import DefinitionKind
from interlock.model.terms import Kind
from interlock.rules.catalogue import RECOMMENDED

# The tests of the shields and of the runners' settings check these.
OTHER_SECTIONS = ("flow", "test_config", "test_config_files", *RECOMMENDED)
NEEDS = {"outline": ("terms", "definitions"), "branches": ("definitions",), "endings": ("title", "comments")}
ROLES = ("suite", "test", "helper", "before", "after", "mark", "enter", "ignore", "extension")
AXES = ("self", "*", "**", "^", "^^", "<", ">", ">>")


class InvalidDataError(Exception):
    pass


def require(is_right, message):
    if not is_right:
        raise InvalidDataError(message)


def at(place, check, *values):
    """Run a check, and put a key's name before what it has to say."""
    try:
        check(*values)
    except (InvalidDataError, ValueError, re.error) as error:
        raise InvalidDataError(f"{place}: {error}") from None


def of_type(wanted):
    return lambda value: require(isinstance(value, wanted), f"{value!r} is not a {wanted.__name__}")


def one_of(*choices):
    return lambda value: require(value in choices, f"`{value}` is not one of {', '.join(choices)}")


def list_of(check):
    def check_each(values):
        of_type(list)(values)
        for number, value in enumerate(values, 1):
            at(f"item {number}", check, value)

    return check_each


def one_or_list_of(check):
    return lambda value: (list_of(check) if isinstance(value, list) else check)(value)


def mapping_of(check_key, check_value):
    def check_each(mapping):
        of_type(dict)(mapping)
        for key, value in mapping.items():
            at(key, check_key, key)
            at(key, check_value, value)

    return check_each


def table(checks, *required):
    def check_keys(mapping):
        of_type(dict)(mapping)
        for key in required:
            require(key in mapping, f"`{key}` is missing")
        for key, value in mapping.items():
            require(key in checks, f"unknown key `{key}`; the keys are {', '.join(checks)}")
            at(key, checks[key], value)

    return check_keys


string, boolean = of_type(str), of_type(bool)


def regex(value):
    string(value)
    re.compile(value)


class Validator:
    def __init__(self, sections):
        self.sections = sections
        self.roots = []

    def validate(self):
        for section, needed in NEEDS.items():
            for each in needed if section in self.sections else ():
                require(each in self.sections, f"`{section}` needs `{each}`")
        at("endings", mapping_of(self.ending, self.grammar), self.sections.get("endings", {}))
        own = {key: value for key, value in self.sections.items() if key not in OTHER_SECTIONS}
        table(self.schema())(own)

    def schema(self):
        kinds, texts, words = list_of(self.kind), one_or_list_of(self.text), list_of(string)
        outline = dict.fromkeys(("value", "body", "line", "parameters"), self.selector) | {
            "is": one_of(*ROLES),
            "name": texts,
            "owner": self.text,
            "bases": self.text,
            "marks": one_or_list_of(self.selector),
            "abstract": self.condition,
            "hidden": mapping_of(string, self.condition),
            "function": self.template,
            "runs": lambda value: self.template(value, ("TEST",)),
        }
        statement = dict.fromkeys(("from", "module", "name", "alias"), self.text)
        statement |= {"each": self.selector, "path": list_of(self.text)}
        syntax = dict.fromkeys(("comments", "strings", "templates", "unclosed", "impossible"), list_of(regex))
        syntax |= dict.fromkeys(("nested_comments", "semicolons", "indented", "preprocessor"), boolean)
        syntax |= {"macro": regex, "not_code": regex, "compiler": one_of("python"), "lexer": one_of("javascript")}
        syntax["closers"] = words
        syntax["sure"] = list_of(table({"kind": string, "where": self.condition, "reason": string}, "reason"))
        paths = dict.fromkeys(("tests", "collected", "test_start"), regex)
        paths |= dict.fromkeys(("source_directories", "inline_tests", "inclusion_words"), words)
        imports = {"resolver": one_of(*RESOLVERS), "separator": string, "drops_prefix": boolean}
        imports["statements"] = list_of(self.entry(statement))
        types = {frozenset: string, bool: boolean, dict: mapping_of(string, boolean)}
        return {
            "title": string,
            "endings": of_type(dict),
            "extension": lambda name: require(find_spec(f"interlock.languages.extensions.{name}"), "no such module"),
            "comments": kinds,
            "strings": kinds,
            "may_be_empty": words,
            "templates": words,
            "custom_shields": table(
                {
                    "endings": mapping_of(self.ending, string),
                    "names": mapping_of(string, string),
                    "frames": list_of(lambda frame: require("\nCODE" in frame, "no line starts with `CODE`")),
                }
            ),
            "syntax": table(syntax),
            "paths": table(paths),
            "definitions": self.definitions(),
            "branches": table({"kinds": kinds, "default": regex, "words": regex, "error_check": regex}, "kinds"),
            "imports": table(imports, "statements"),
            "outline": list_of(self.entry(outline, "is")),
            "focus": regex,
            "marks": self.patterns(("MARK", "TEST", "TITLE", "PARAMETERS")),
            "assertions": table({key: types[type(default)] for key, default in Dialect._field_defaults.items()}),
            "matchers": mapping_of(regex, string),
            "self": words,
            "terms": mapping_of(self.kinds, one_or_list_of(self.shape)),
            "rewrites": self.patterns(()),
        }

    def definitions(self):
        parameter = {"name": self.text, "type": self.text, "optional": self.condition, "rest": self.condition}
        checks = {"kinds": mapping_of(self.kind, one_of(*get_args(DefinitionKind)))}
        checks |= dict.fromkeys(("name", "owner", "returns"), self.text)
        checks |= dict.fromkeys(("line", "body", "parameters"), self.selector)
        checks |= {"parameter": table(parameter | {"by_keyword": boolean}), "async": self.condition}
        fields = list_of(self.entry({"name": self.text, "owner": self.text}))
        checks["last_wins"] = list_of(self.kind)
        return table(checks | {"constructor": string, "fields": fields}, "kinds")

    def ending(self, ending):
        require(ending.startswith("."), "an ending starts with a dot")

    def grammar(self, name):
        try:
            self.roots.append(SgRoot("", name).root())
        except BaseException:  # the library panics
            raise InvalidDataError(f"ast-grep has no grammar `{name}`") from None

    def rule(self, rule, message=""):
        try:
            for root in self.roots:
                root.find({"rule": rule})
        except Exception as error:
            raise InvalidDataError(message or f"ast-grep refuses the rule: {' '.join(str(error).split())}") from None

    def kind(self, kind):
        string(kind)
        if not kind.startswith("jsx_"):  # only one of JavaScript's two grammars has these
            self.rule({"kind": kind}, f"the grammar has no node kind `{kind}`")

    def kinds(self, spaced):
        string(spaced)
        for kind in spaced.split():
            self.kind(kind)

    def selector(self, selector):
        require(isinstance(selector, str) and selector.startswith("$"), f"the selector {selector!r} must start with $")
        for axis, kinds, other_filters in (step for path in parse_selector(selector) for step in path):
            if axis.islower() and axis != "self":
                rule = {"kind": "ERROR", "has": {"field": axis, "regex": "."}}
                self.rule(rule, f"the grammar has no field `{axis}`; a child of that kind is `:{axis}`")
            else:
                is_step = axis in AXES or re.fullmatch(r"[A-Z_]+|-?\d+|(-?\d+)?\.\.(-?\d+)?", axis)
                require(is_step, f"`{axis}` is no step of a selector")
            require(kinds or axis not in ("**", "<", ">>"), f"`{axis}` needs a `:kind`")
            for kind in (*kinds, *(word for sign, word in other_filters if sign == "!")):
                if not self.is_keyword(kind):
                    self.kind(kind)

    def is_keyword(self, word):
        """ast-grep cannot say whether a grammar has a keyword, so any plain word may be one."""
        return word.isalpha()

    def text(self, source):
        string(source)
        if source.startswith("$"):
            selector, _, pattern = source.partition(" ~ ")
            self.selector(selector)
            regex(pattern)

    def condition(self, condition):
        if isinstance(condition, str):
            return self.selector(condition)
        return mapping_of(self.selector, lambda wanted: isinstance(wanted, bool) or regex(wanted))(condition)

    def entry(self, checks, *required):
        matching = {"kind": self.kinds, "rule": self.rule, "where": self.condition, "unless": self.condition}
        return table(matching | checks, *required)

    def shape(self, shape):
        if not isinstance(shape, dict):
            return self.template(shape)
        return table({"where": self.condition, "unless": self.condition, "term": self.template}, "term")(shape)

    def template(self, written, variables=(), has_node=True):
        string(written)
        for tag, word, parts in walk(parse_template(written)):
            if tag in ("variable", "variables") and word not in variables:
                require(has_node, f"the pattern has no `${word}`")
                self.selector(f"${word}")
            elif tag == "form":
                known = (*TERM_FORMS, *EFFECT_FORMS, "loop", *(NODE_FORMS if has_node else ()))
                require(word in known or word.partition(":")[0] in get_args(Kind), f"unknown form `({word})`")
                count = PART_COUNTS.get(word.partition(":")[0], len(parts))
                is_spread = any(part.tag == "variables" for part in parts)
                require(is_spread or len(parts) == count, f"`({word})` takes {count} parts; `()` is an empty one")

    def patterns(self, given):
        def check_each(mapping):
            of_type(dict)(mapping)
            for key, template in mapping.items():
                at(
                    key,
                    lambda pattern, written: self.template(written, (*given, *bound_by(pattern)), False),
                    key,
                    template,
                )

        return check_each


PART_COUNTS = {"if": 3, "each": 3, "with": 3, "catch": 3, "bind": 2, "pair": 2, "skip": 1, "iterate": 2}


def walk(template):
    yield template
    for part in template.parts:
        yield from walk(part)


def bound_by(pattern):
    if pattern.startswith("~"):
        return list(re.compile(pattern[1:].strip()).groupindex)
    return [word.partition(":")[0] for tag, word, _ in walk(parse_template(pattern)) if tag.startswith("variable")]
