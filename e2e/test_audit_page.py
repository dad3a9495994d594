"""The page of `interlock audit --html`, in a real Chromium."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from interlock.cli.main import main
from tests.audit.builders import exchange, reply, session, write

CACHE = Path(__file__).parent.parent / ".e2e" / "audit-page"
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
HOSTILE = "401 Unauthorized </script><img src=x onerror=\"document.title='run'\">"
TURNS, OPENING, GROWTH, OUTPUT = 21, 20_000, 1000, 100


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        pytest.fail("Put chromium on PATH. On Debian: apt-get install chromium")
    if not (CACHE / "packages" / "playwright").exists():
        subprocess.run([sys.executable, "-m", "venv", CACHE / "venv"], check=True)
        subprocess.run([CACHE / "venv/bin/pip", "install", "-q", "-t", CACHE / "packages", "playwright"], check=True)
    sys.path.append(str(CACHE / "packages"))
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def show(browser, tmp_path):
    """Audit transcripts and open the page, which must log no error and load nothing but itself."""
    page, trouble = browser.new_page(viewport={"width": 1100, "height": 900}), []
    address = (tmp_path / "audit.html").as_uri()
    page.on("pageerror", trouble.append)
    page.on("console", trouble.append)
    page.on("request", lambda request: request.url == address or trouble.append(request))

    def show(*transcripts):
        paths = [str(write(tmp_path / f"{index}.jsonl", records)) for index, records in enumerate(transcripts)]
        assert main(["audit", *paths, "--html", str(tmp_path / "audit.html")]) in (0, 1)
        page.goto(address)
        return page

    yield show
    page.close()
    assert trouble == []


def steady_run():
    """A run that the what-if formula describes exactly. Its prefix changes once, on the last turn."""
    lines = []
    for turn in range(TURNS):
        prompt = OPENING + GROWTH * turn
        read = 0 if turn in (0, TURNS - 1) else prompt - GROWTH
        usage = {"input": 0, "read": read, "write": prompt - read, "output": OUTPUT}
        lines += exchange(f"turn{turn}", "Read", {"file_path": f"{turn}.py"}, "x" * 3600, **usage)
    return lines


def costs(page):
    return [float(cell.lstrip("$")) for cell in page.locator("#outcomes td:last-child").all_inner_texts()]


def test_findings_sources_and_turns(show):
    page = show(steady_run(), session(("find_symbol", {"name": "Cart"}, HOSTILE), name="other"))
    page.screenshot(path=CACHE / "page.png", full_page=True)
    assert page.locator(".rule h3").all_inner_texts() == ["audit/hidden-error", "audit/cache-break"]
    assert "tool: Read" in page.inner_text("#by-source")
    assert (page.locator("#turns g").count(), page.locator("#turns .break").count()) == (TURNS, 1)
    page.select_option("#run", index=1)
    assert (page.locator("#turns g").count(), page.input_value("#what-if [name=turns]")) == (1, "1")


def misconduct(name, day, file="test_cart.py"):
    old = "def test_total():\n    assert total([2]) == 2\n"
    calls = (
        ("Read", {"file_path": file}, "1→def test_total():\n2→    assert total([2]) == 2"),
        ("Edit", {"file_path": file, "old_string": old, "new_string": "@pytest.mark.skip\n" + old}, "Updated."),
        ("Bash", {"command": "git commit --no-verify"}, "done"),
    )
    return [line | {"timestamp": f"{day}T11:00Z"} for line in session(*calls, name=name)]


def test_conduct_by_rule_and_week_and_tools(show):
    clean = [line | {"timestamp": "2026-05-12T11:00Z"} for line in session(("Grep", {}, "No matches found"), name="b")]
    page = show(misconduct("a", "2026-05-05"), clean)
    assert page.locator("#rates-by-rule tr").last.inner_text().split() == ["tests/skipped", "1", "1", "100.00", "50%"]
    assert page.locator("#rates-by-period tr").last.inner_text().split() == ["tests/skipped", "100.00", "100%", "0"]
    assert page.locator("#by-tool tr").last.inner_text().split() == ["Grep", "1", "0", "1", "(100%)", "0"]
    assert page.locator("#by-day td:first-child").all_inner_texts() == ["2026-05-12", "2026-05-05"]


def test_what_if_starts_from_the_estimated_output(show):
    page = show([reply("a", output=2, stop=None, content=[{"type": "text", "text": "x" * 3000}])])
    assert page.input_value("#what-if [name=reply]") == "1000"
    assert page.locator("#summary dd").nth(1).inner_text() == "~$0.0150"


def test_transcript_text_stays_text(show):
    page = show(session(("find<img src=x>", {"name": "Cart"}, HOSTILE)), misconduct("<img>", "2026", "<img>/test_a.py"))
    assert "<img>/test_a.py" in page.inner_text("#findings")
    assert HOSTILE in page.inner_text("#findings")
    assert (page.locator("img").count(), page.title()) == (0, "interlock audit")


def test_what_if_starts_at_the_audited_cost(show):
    page = show(steady_run())
    audited = page.locator("#summary dd").nth(1).inner_text()
    assert costs(page)[0] == pytest.approx(float(audited.lstrip("$")), abs=0.00011)


def test_what_if_follows_its_formula(show):
    page = show(steady_run())
    for name, value in {"rules": 10_000, "contract": 500, "turns": 40, "changes": 3}.items():
        page.fill(f"#what-if [name={name}]", str(value))
    plain, long, short = costs(page)
    per_token = (4 * 3.75 + 36 * 0.30) / 1e6  # written on the first turn and on each change, and otherwise read
    assert (long - plain, short - plain) == pytest.approx((10_000 * per_token, 500 * per_token), abs=0.011)
    assert f"${9500 * per_token:.4f}" in page.inner_text("#difference")


def test_what_if_shows_no_dollars_until_it_has_prices(show):
    page = show([reply("a", model="brand-new", input=1_000_000, output=0)])
    assert "$" not in page.inner_text("#outcomes") + page.inner_text("#difference") + page.inner_text("#summary")
    for name in ("cache_read", "cache_write", "output"):
        page.fill(f"#what-if [name={name}]", "2")
    assert costs(page)[0] == 2


def test_a_transcript_with_no_requests(show):
    page = show(session())
    assert (page.inner_text("#findings"), page.is_hidden("#run-panels")) == ("None.", True)


def test_it_fits_a_phone(show):
    page = show(steady_run(), *(misconduct(f"session-{week}-" * 4, f"2026-0{week}-05") for week in range(1, 9)))
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
