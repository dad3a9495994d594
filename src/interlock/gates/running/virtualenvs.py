"""Python in a scratch copy: it sees the user's packages, imports the copy's source, and installs nothing of theirs."""

import os
import re
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from interlock.gates.running.lending import Lender

_SHIM = Path(__file__).with_name("shim")
_MAX_SCRIPT_BYTES = 100_000


def is_virtualenv(folder: Path) -> bool:
    return os.path.isfile(folder / "pyvenv.cfg") and os.path.isdir(folder / "bin")


def layer_over(original: Path, layer: Path, lender: "Lender") -> None:
    """An empty environment that falls back on the original. `pip install -e .` in it leaves the original alone."""
    (layer / "bin").mkdir(parents=True)
    for program in (original / "bin").iterdir():
        _copy_program(program, layer / "bin" / program.name, original, layer)
    for packages in original.glob("lib/*/site-packages"):
        own = layer / packages.relative_to(original)
        own.mkdir(parents=True)
        shutil.copy(_SHIM / "interlock_copy.py", own)  # this holds where a command sets its own PYTHONPATH
        (own / "interlock.pth").write_text(f"import site; site.addsitedir({str(packages)!a}); import interlock_copy\n")
    for entry in original.iterdir():
        if entry.name == "lib64":
            (layer / "lib64").symlink_to("lib")
        elif entry.name == "pyvenv.cfg":
            shutil.copy2(entry, layer)
        elif entry.name not in ("bin", "lib"):
            lender.give(entry, layer / entry.name)


def with_python_redirected(environment: dict[str, str], lender: "Lender", scratch: Path) -> dict[str, str]:
    environment = _less_pre_commits_own(environment)
    shim = shutil.copytree(_SHIM, scratch / "shim")  # a sandbox may hide interlock's own files
    variables = {
        "INTERLOCK_CHECKOUT": str(lender.checkout),
        "INTERLOCK_COPY": str(lender.copy),
        "PYTHONPATH": os.pathsep.join(filter(None, (str(shim), environment.get("PYTHONPATH")))),
        "PYTHONDONTWRITEBYTECODE": "1",
        "PIP_REQUIRE_VIRTUALENV": "1",  # no layer can shield a system or conda Python
        "PATH": os.pathsep.join(_stand_in(folder, lender, scratch) for folder in os.get_exec_path(environment)),
    }
    for name in ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"):
        if name in environment:
            variables[name] = _stand_in(environment[name], lender, scratch)
    if is_virtualenv(lender.copy / ".venv"):
        variables["UV_NO_SYNC"] = "1"  # uv does not look below the layer, and would install everything again
    return environment | variables


def _less_pre_commits_own(environment: dict[str, str]) -> dict[str, str]:
    """pre-commit activates the environment that it made for interlock, whose `python` is not the project's."""
    if "PRE_COMMIT" not in environment or not Path(sys.prefix).name.startswith("py_env-"):
        return environment
    folders = [folder for folder in os.get_exec_path(environment) if Path(folder).parent != Path(sys.prefix)]
    return {name: value for name, value in environment.items() if name != "VIRTUAL_ENV"} | {"PATH": ":".join(folders)}


def _stand_in(name: str, lender: "Lender", scratch: Path) -> str:
    """What the copy uses in place of a folder. An active environment gets a layer wherever it is."""
    folder = Path(name)
    if not folder.is_absolute():
        return name
    original = folder.parent if folder.name == "bin" else folder
    moved = lender.in_copy(original.parent.resolve() / original.name)
    if not moved.is_relative_to(lender.copy) and is_virtualenv(original):
        moved = scratch / "layers" / original.relative_to("/")
        if not moved.exists():
            layer_over(original, moved, lender)
    is_ours = moved.is_relative_to(scratch) and moved.exists()
    return str(moved / folder.relative_to(original)) if is_ours else name


def _copy_program(program: Path, target: Path, original: Path, layer: Path) -> None:
    """A script names its environment, in its first line or, as `activate` does, further down."""
    if program.is_symlink() or program.name.startswith("python"):
        shutil.copy2(program, target, follow_symlinks=False)
    elif program.is_file() and program.stat().st_size <= _MAX_SCRIPT_BYTES:
        script = os.fsdecode(program.read_bytes())
        if "\0" not in script:
            spellings = "|".join(re.escape(str(folder)) for folder in (original.resolve(), original))
            script = re.sub(spellings, lambda _: str(layer), script)
        target.write_bytes(os.fsencode(script))
        shutil.copystat(program, target)
    elif program.is_file():
        target.symlink_to(program)
