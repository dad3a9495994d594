"""Finds a value that is pasted into a command line."""

from functools import partial

from interlock.languages.catalogue import languages_with
from interlock.rules.rule import Example, Rule
from interlock.rules.shield.prefiltering import prefilter
from interlock.rules.shield.scans import scan_for_input

ID = "shield/shell-injection"

RULE = Rule(
    id=ID,
    summary="A value pasted into a command line.",
    why="A space or a `;` in the value changes which command runs.",
    fix="Start the program with a list of arguments and no shell.",
    demand="Pass commands as argument lists, with no shell.",
    finds=(
        "A value that is not a constant in a line that a shell will read: `os.system`, `shell=True`, Node's `exec`, "
        "`Runtime.exec`, and `sh -c` however it is started. Calls are known by what they import, so a regular "
        "expression's `exec` passes. So do argument lists, numbers and quoted values."
    ),
    cannot_see="A line that is handed to a wrapper of the project's own. Test code is left out.",
    example=Example({}, {"pack.py": 'import os\n\n\ndef pack(folder):\n    os.system(f"tar cf out.tar {folder}")\n'}),
    languages=languages_with(ID),
    prefilter=partial(prefilter, ID),
    scan=scan_for_input(ID, "The command line given to {sink} is built from {input}."),
)
