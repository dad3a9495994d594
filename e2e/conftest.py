"""The scratch repositories of the other tests. `installing.py` fetches the programs that these ones need."""

from tests.conftest import environment, project, shop

__all__ = ["environment", "project", "shop"]
