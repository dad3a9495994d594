"""Binds a cmdlet's arguments to its parameters, whose names may be abbreviated and in any case."""

from collections.abc import Sequence
from typing import NamedTuple

from interlock.shell.powershell.values import FALSE, Value

_COMMON_VALUED = (
    "erroraction warningaction informationaction progressaction errorvariable warningvariable informationvariable "
    "outvariable outbuffer pipelinevariable ea wa ia ev wv iv ov ob pv"
)
_COMMON_SWITCHES = "verbose debug whatif confirm vb db cf"
_ALIASES = {"lp": "literalpath", "pspath": "literalpath", "wi": "whatif", "type": "itemtype", "args": "argumentlist"}


class Argument(NamedTuple):
    """A value, a parameter such as `-Force`, or both, as in `-Confirm:$false`."""

    parameter: str = ""
    value: Value | None = None


class ParameterNames(NamedTuple):
    """A cmdlet's parameters, separated by spaces."""

    positional: str = ""
    valued: str = ""
    switches: str = ""


class Parameters:
    def __init__(self, arguments: Sequence[Argument], signature: ParameterNames) -> None:
        self.fits = True
        """False if PowerShell would refuse an argument. The others are bound all the same."""
        self._bound: dict[str, Value] = {}
        valued = f"{signature.positional} {signature.valued} {_COMMON_VALUED}".split()
        own, operands = " ".join(signature).split(), []
        remaining = iter(arguments)
        for parameter, value in remaining:
            name = self._full_name(parameter, own) if parameter else ""
            if not parameter:
                operands.append(value or [])
            elif value is None and name in valued:
                self._bound[name] = next(remaining, Argument()).value or []
            elif value != [FALSE] or name in valued:
                self._bound[name] = value or []
        taken = {*self._bound, *(("path", "filepath") if "literalpath" in self._bound else ())}
        free = [name for name in signature.positional.split() if name not in taken]
        self._bound.update(zip(free, operands, strict=False))
        self.fits &= len(operands) <= len(free)

    def __contains__(self, name: str) -> bool:
        return name in self._bound

    def __getitem__(self, name: str) -> Value:
        return self._bound.get(name, [])

    def text(self, name: str) -> str:
        return " ".join(self[name])

    def _full_name(self, parameter: str, own: list[str]) -> str:
        """Return the parameter that an abbreviation stands for. The cmdlet's own come before the common ones."""
        given = parameter.strip("-:").lower()
        given = given if given in own else _ALIASES.get(given, given)
        common = f"{_COMMON_VALUED} {_COMMON_SWITCHES}".split()
        if given in own or given in common:
            return given
        names = [name for name in own if name.startswith(given)] or [name for name in common if name.startswith(given)]
        self.fits &= len(names) == 1
        return names[0] if len(names) == 1 else ""
