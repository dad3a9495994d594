"""The scratch repositories of the other tests. `installing.py` fetches the programs that these ones need."""

import pytest

from tests.conftest import environment, project, shop

__all__ = ["environment", "project", "shop"]


@pytest.fixture
def variables_for_pytest():
    """Here pytest runs as its users have it."""
    return {}
