"""Builds an environment in which Python imports a project from another directory than the installed one."""

import os
import re
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

SHIM_MODULE = "interlock_redirect.py"
_SHIM = Path(__file__).with_name("shim")
_MAX_SCRIPT_BYTES = 100_000
VIRTUALENV_VARIABLES = ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT")


def redirect_imports(
    environment: Mapping[str, str], sources: Iterable[Path], destination: Path, scratch: Path
) -> dict[str, str]:
    """Return `environment`, changed so that what would be imported or run from `sources` comes from `destination`.

    That covers editable installs of every style, and entries of PYTHONPATH and PATH. Installed packages stay where
    they are. `destination` may lie inside a source, and one source inside another.

    Start-up files are written to `scratch`, a directory of the caller's that the command must be able to read: under
    a sandbox with its own /tmp, bind it. It can be used again for the same sources and destination.
    """
    redirect = _Redirect(sources, destination, scratch)
    imported = [str(redirect.moved(Path(entry))) for entry in environment.get("PYTHONPATH", "").split(":") if entry]
    variables = {name: redirect.programs(environment[name]) for name in VIRTUALENV_VARIABLES if name in environment}
    variables["PATH"] = ":".join(map(redirect.programs, os.get_exec_path(environment)))
    variables["PYTHONPATH"] = ":".join([str(redirect.shim), *imported])
    return {**environment, **variables}


def is_virtualenv(directory: str | Path) -> bool:
    return os.path.isfile(f"{directory}/pyvenv.cfg") and os.path.isdir(f"{directory}/bin")


def shim_module(sources: Iterable[Path], destination: Path) -> bytes:
    """Return the text of `SHIM_MODULE`, which redirects imports when it is imported."""
    call = f"\n\ninstall({[str(source.resolve()) for source in sources]!a}, {str(destination.resolve())!a})\n"
    return (_SHIM / SHIM_MODULE).read_bytes() + call.encode()


class _Redirect:
    def __init__(self, sources: Iterable[Path], destination: Path, scratch: Path) -> None:
        self.sources = [source.resolve() for source in sources]
        self.destination, self.scratch = destination.resolve(), scratch
        self.shim = scratch / "shim"
        self.shim.mkdir(parents=True, exist_ok=True)
        shutil.copy(_SHIM / "sitecustomize.py", self.shim)
        (self.shim / SHIM_MODULE).write_bytes(shim_module(self.sources, self.destination))

    def moved(self, path: Path) -> Path:
        """The counterpart of an absolute path in a source. Any other path, and installed packages, stay."""
        real = path.resolve()
        root = next((parent for parent in (real, *real.parents) if parent in (*self.sources, self.destination)), None)
        if not path.is_absolute() or root is None or "site-packages" in real.relative_to(root).parts:
            return path
        return self.destination / real.relative_to(root)

    def programs(self, name: str) -> str:
        """What to use in place of a directory on PATH, or of a virtual environment."""
        directory = Path(name)
        if not directory.is_absolute():
            return name
        if (moved := self.moved(directory)) != directory and moved.exists():
            return str(moved)
        virtualenv = directory.parent if directory.name == "bin" else directory
        if not is_virtualenv(virtualenv) or any(virtualenv.glob(f"lib/*/site-packages/{SHIM_MODULE}")):
            return name
        layer = self.scratch / "layers" / virtualenv.relative_to("/")
        if not layer.exists():
            self._layer_over(virtualenv, layer)
        return str(layer / directory.relative_to(virtualenv))

    def _layer_over(self, original: Path, layer: Path) -> None:
        """Make an empty environment that falls back on the original.

        It redirects even a command that sets its own PYTHONPATH, and `pip install` in it leaves the original alone.
        """
        (layer / "bin").mkdir(parents=True)
        for program in (original / "bin").iterdir():
            _copy_program(program, layer / "bin" / program.name, original, layer)
        for packages in original.glob("lib/*/site-packages"):
            own = layer / packages.relative_to(original)
            own.mkdir(parents=True)
            (own / SHIM_MODULE).write_bytes(shim_module(self.sources, self.destination))
            start = f"import site; site.addsitedir({str(packages)!a}); import interlock_redirect\n"
            (own / "interlock.pth").write_text(start)
        shutil.copy(original / "pyvenv.cfg", layer)
        for entry in original.iterdir():
            if not (layer / entry.name).exists():
                (layer / entry.name).symlink_to("lib" if entry.name == "lib64" else entry)


def _copy_program(program: Path, target: Path, original: Path, layer: Path) -> None:
    """Copy an entry of `bin`. A script names its environment, in its first line or, like `activate`, below."""
    if program.is_symlink() or program.name.startswith("python"):
        shutil.copy2(program, target, follow_symlinks=False)
    elif program.is_file() and program.stat().st_size <= _MAX_SCRIPT_BYTES:
        script = os.fsdecode(program.read_bytes())
        if "\0" not in script:
            spellings = "|".join(re.escape(str(directory)) for directory in (original.resolve(), original))
            script = re.sub(spellings, lambda _: str(layer), script)
        target.write_bytes(os.fsencode(script))
        shutil.copystat(program, target)
    elif program.is_file():
        target.symlink_to(program)
