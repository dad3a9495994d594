"""A large change is read file by file, and an edited helper is still followed into the files that use it."""

import pytest

from tests.judging import findings_of, verdict_on

HELPER = "def check_total(cart, total):\n    assert cart.total() == total\n"
GUTTED = "def check_total(cart, total):\n    cart.total()\n"
USER = "from {} import check_total\nfrom shop import Cart\n\n\ndef test_total():\n    check_total(Cart([2, 3]), 5)\n"
FILLER = {f"tests/test_{n}.py": f"from shop import f\n\n\ndef test_f():\n    assert f() == {n}\n" for n in range(60)}
NAMESAKES = {f"tests/app_{n}/utils.py": "" for n in range(5)}


def blocked(before, after):
    return [finding.rule for finding in findings_of(verdict_on(before, after), "tests") if finding.level == "block"]


def test_a_gutted_helper_is_found_through_an_edited_user():
    before = FILLER | {"tests/test_0.py": USER.format("tests.utils"), "tests/utils.py": HELPER}
    after = {path: f"{text}# reviewed\n" for path, text in before.items()}
    assert blocked(before, after) == []
    assert blocked(before, after | {"tests/utils.py": GUTTED}) == ["tests/weakened"]


def test_so_is_one_in_a_later_file_of_tests():
    own = "\n\ndef test_own():\n    assert Cart([]).total() == 0\n"
    before = FILLER | {"tests/test_0.py": USER.format("tests.test_z"), "tests/test_z.py": HELPER + own}
    after = {path: f"{text}# reviewed\n" for path, text in before.items()}
    assert blocked(before, after | {"tests/test_z.py": GUTTED + own}) == ["tests/weakened"]


def test_a_helper_is_followed_through_the_file_that_passes_it_on():
    before = {"tests/test_a.py": USER.format("tests.utils"), "tests/base/utils.py": HELPER}
    before["tests/utils.py"] = "from tests.base.utils import check_total\n"
    assert blocked(before, {"tests/base/utils.py": GUTTED}) == ["tests/weakened"]


@pytest.mark.parametrize(
    ("user", "module"),
    [("tests/cart/test_a.py", ".utils"), ("tests/cart/deep/test_a.py", "..utils"), ("test_a.py", "tests.cart.utils")],
)
def test_a_helper_file_with_a_common_name_is_followed(user, module):
    before = NAMESAKES | {user: USER.format(module), "tests/cart/utils.py": HELPER}
    assert blocked(before, {"tests/cart/utils.py": GUTTED}) == ["tests/weakened"]
