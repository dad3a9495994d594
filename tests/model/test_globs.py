import re

import pytest

from interlock.model.globs import matches, translate


@pytest.mark.parametrize(
    ("glob", "matched", "unmatched"),
    [
        ("src/**/*.{js,ts}", "src/a/b.ts", "src/a/b.py"),
        ("app/(shop)/**", "app/(shop)/page.tsx", "app/shop/page.tsx"),
        ("v[0-9].sql", "db/v1.sql", "db/vx.sql"),
        ("v[!0-9].sql", "vx.sql", "v1.sql"),
        ("v[^0-9].sql", "vx.sql", "v1.sql"),
        ("v[z-a]", "vz", "vb"),
    ],
)
def test_a_policy_glob(glob, matched, unmatched):
    assert matches(matched, [glob])
    assert not matches(unmatched, [glob])


def test_a_javascript_glob():
    pattern = translate("**/?(*.)+(spec|test).[jt]s?(x)", extglob=True)
    names = ["a/cart.test.tsx", "spec.js", "a/cart.js", "a/cart.test.py"]
    assert [name for name in names if re.fullmatch(pattern, name)] == names[:2]
