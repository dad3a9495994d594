"""The committed hook command in the shells that `make test` skips where they are missing."""

import shutil

import pytest

from e2e.conda import from_path_or_conda
from e2e.installing import from_debian
from tests.hosts import shells


@pytest.fixture(scope="module")
def programs():
    if not shutil.which("zsh"):
        from_debian("zsh", "zsh")
    return {"zsh": shutil.which("zsh"), "pwsh": f"{from_path_or_conda('pwsh', 'powershell')}/pwsh"}


@pytest.mark.parametrize(
    ("shell", "way"), [*(("zsh", way) for way in shells.POSIX_WAYS), *(("pwsh", way) for way in shells.POWERSHELL_WAYS)]
)
def test_the_command_runs_with_and_without_interlock(programs, shop, shell, way):
    shells.check_with_and_without_interlock(shop, programs[shell], way)


@pytest.mark.parametrize("shell", ["zsh", "pwsh"])
def test_the_command_finds_interlock_off_the_path(programs, shop, shell):
    shells.check_where_it_looks(shop, programs[shell])
