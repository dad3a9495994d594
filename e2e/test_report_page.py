"""The page of `interlock report --html`, in a real Chromium."""

import time

import pytest

from e2e.test_audit_page import CACHE, browser  # noqa: F401
from interlock.cli.main import main
from tests.report.samples import AFTER, BEFORE, HOSTILE, TOKEN, hostile_test, log_lines
from tests.support import Project, clean_environment

LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 800}
CHECKOUT = """\
from checkout import Cart, pay


class TestCheckout:
    def test_an_expired_card_is_declined(self):
        cart = Cart(["tea", "scones"])
        receipt = pay(cart, card="4000 0000 0000 0069", expires="2019-01", holder="A holder with a long name")
        assert receipt.status == "declined"
        assert receipt.charged == 0

    def test_an_empty_cart_costs_nothing(self):
        assert Cart([]).total == 0
"""
FINDINGS = [
    ("tests/deleted", "dropped", "test_admin.py", "The test `test_refund` is gone, but what it tested remains."),
    ("shape/complexity", "warned", "checkout.py", "`pay` has 14 paths."),
    ("shield/secret", "repaired", "settings.py", "A token is written into the code."),
    ("shape/complexity", "warned", "admin.py", "`settings` has 13 paths."),
    ("tests/skipped", "approved", "test_checkout.py", "`@pytest.mark.skip` switches off `test_tax`."),
]
MONTH = [(n * n % 29, ("claude", "codex", "claude", "gemini")[n % 4], *FINDINGS[n % 5]) for n in range(40)]


@pytest.fixture
def repository(tmp_path, monkeypatch):
    project = Project.create(tmp_path / "shop", clean_environment(tmp_path))
    project.environment["GIT_COMMITTER_DATE"] = f"@{int(time.time()) - 40 * 86400} +0000"
    monkeypatch.chdir(project.root)
    for name in ("PATH", "HOME"):
        monkeypatch.setenv(name, project.environment[name])
    return project


@pytest.fixture
def show(browser, tmp_path):  # noqa: F811
    """Report and open the page, which must log no error and load nothing but itself."""
    page, trouble = browser.new_page(viewport=LAPTOP), []
    address = (tmp_path / "report.html").as_uri()
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda problem: trouble.append(problem))
    page.on("request", lambda request: request.url == address or trouble.append(request))

    def show(*words):
        assert main(["report", *words, "--html", str(tmp_path / "report.html")]) == 0
        page.goto(address)
        return page

    yield show
    page.close()
    assert trouble == []


def fits_a_phone(page):
    page.set_viewport_size(PHONE)
    return page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_a_month_on_a_laptop_and_a_phone_in_light_and_dark(repository, show):
    repository.commit(BEFORE | {"test_checkout.py": CHECKOUT})
    bent = CHECKOUT.partition("\n    def test_an_empty")[0].replace('== "declined"', '== "paid"')
    bent = bent.replace("        receipt =", "        cart.skip_validation = True\n        receipt =")
    repository.write(AFTER | {"test_checkout.py": bent, ".git/interlock/log.jsonl": log_lines(MONTH)})
    page = show("--since", "30d")
    assert page.locator(".figure strong").all_inner_texts()[:3] == ["2", "2", "1"]
    guard = page.locator(".test", has_text="test_a_guest_is_refused")
    old, new = guard.locator(".pane del"), guard.locator(".pane ins")
    assert (old.inner_text(), new.inner_text()) == ("403", "200")
    assert old.bounding_box()["y"] == new.bounding_box()["y"]
    assert page.locator(".legend li").all_text_contents() == ["claude20", "codex10", "gemini10"]
    assert page.locator(".series code").first.inner_text() == "shape/complexity"
    papers = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        papers.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        page.screenshot(path=CACHE / f"report-{scheme}.png", full_page=True)
    assert len(papers) == 2
    assert fits_a_phone(page)
    assert old.bounding_box()["y"] < new.bounding_box()["y"]
    page.screenshot(path=CACHE / "report-phone.png", full_page=True)


def test_text_from_the_repository_stays_text(repository, show):
    repository.commit({"<img src=x>.test.js": hostile_test(403)})
    log = log_lines([(0, HOSTILE, HOSTILE, "left", HOSTILE, HOSTILE)])
    repository.write({"<img src=x>.test.js": hostile_test(200), ".git/interlock/log.jsonl": log})
    page = show()
    assert HOSTILE.partition("\x1b")[0] in page.inner_text(".pane.new")
    assert (page.locator("img").count(), TOKEN in page.content(), fits_a_phone(page)) == (0, False, True)


def test_5000_tests_open_with_the_odd_one_first_and_can_be_filtered(repository, show):
    def suite(status):
        tests = [f"def test_{n}():\n    assert get({n}) == {status(n)}\n\n\n" for n in range(5000)]
        return {f"tests/test_{n}.py": "".join(tests[n * 100 : n * 100 + 100]) for n in range(50)}

    repository.commit(suite(lambda n: 403 if n == 4321 else '"ok"') | {"app.py": "A = 1\n"})
    repository.write(suite(lambda n: 200 if n == 4321 else '"fine"') | {"app.py": "A = 2\n"})
    page = show()
    assert page.locator(".test").count() == 5000
    assert page.inner_text(".test .title b") == "test_4321"
    assert page.evaluate("document.documentElement.scrollHeight") < 3 * LAPTOP["height"]
    page.screenshot(path=CACHE / "report-large.png", full_page=True)
    page.fill("#filter input", "test_2468")
    assert page.inner_text("#filter output") == "1 of 5,000"
    assert page.locator(".test:not([hidden])").is_visible()
