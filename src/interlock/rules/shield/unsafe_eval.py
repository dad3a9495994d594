"""Finds outside data that is run as code."""

from functools import partial

from interlock.languages.catalogue import languages_with
from interlock.rules.rule import Example, Rule
from interlock.rules.shield.prefiltering import prefilter
from interlock.rules.shield.scans import scan_for_input

ID = "shield/unsafe-eval"

RULE = Rule(
    id=ID,
    summary="Outside data run as code.",
    why="Whoever supplies the data can run anything that the program can.",
    fix="Parse it as data.",
    demand="Never eval or unpickle outside data.",
    finds=(
        "A value that is not a constant given to `eval`, `exec`, `new Function`, Node's `vm`, a script engine or an "
        "embedded interpreter, or to a reader that builds arbitrary objects: pickle, marshal, YAML without the safe "
        "loader, `ObjectInputStream`. A method that is only named `eval` passes, and so does a file at a fixed path."
    ),
    cannot_see="Whether the caller's data can be trusted. Test code is left out.",
    example=Example({}, {"calc.py": 'def calculate(request):\n    return eval(request.args["sum"])\n'}),
    languages=languages_with(ID),
    prefilter=partial(prefilter, ID),
    scan=scan_for_input(ID, "{sink} can run code from {input}."),
)
