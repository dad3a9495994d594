"""Programs that neither pip nor npm has from their makers."""

import os
import shutil
import subprocess

from e2e.installing import CACHE, require

_DEVELOPERS = dict(os.environ)


def from_path_or_conda(program, *packages, programs="bin"):
    """The folder that holds the program. `programs` is where the packages put it."""
    folder = CACHE / program
    found = shutil.which(program, path=f"{_DEVELOPERS['PATH']}{os.pathsep}{folder / programs}")
    if not found:
        require("micromamba")
        create = ["micromamba", "create", "-q", "-y", "-p", folder, "-c", "conda-forge", *packages]
        subprocess.run(create, env=_DEVELOPERS, check=True)
    return os.path.dirname(found or folder / programs / program)
