"""Show what became of the tests, with the findings, the approvals and what the gates stopped.

With no flags it covers the working tree against HEAD. Without --run it starts nothing, and uses only cached runs.

exit status: 0 whatever it found, 2 if something could not be checked

examples:
  interlock report                                 what is not committed yet
  interlock report --base origin/main --run        this branch, with each new test tried on the old source
  interlock report --since 30d --html month.html   a month, as a page
  interlock report --base main --format markdown   for a pull request"""

import argparse
import sys
from pathlib import Path

from interlock.cli.report_text import report_lines
from interlock.cli.terminal import add_format, print_error, print_json, start_of_period
from interlock.cli.verdict_text import Pen
from interlock.git.repository import Repository
from interlock.model.errors import InterlockError
from interlock.report.content import report_of_change, report_of_period
from interlock.report.markdown import as_markdown


def configure(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--base", metavar="REV", help="all since the merge base with REV")
    what.add_argument("--since", type=start_of_period, metavar="AGE", help="a period: 12h, 30d, 2w, or a date")
    parser.add_argument("--head", metavar="REV", help="with --base: up to REV, not the working tree")
    parser.add_argument("--run", action="store_true", help="run the policy's checks, and new tests on the old source")
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write a self-contained page")
    add_format(parser, "markdown")


def run(arguments: argparse.Namespace) -> int:
    page: Path | None = arguments.html
    if page and page.suffix not in (".html", ".htm") and page.is_file():
        raise InterlockError(f"the page would replace {page}", "Give --html a name that ends in .html.")
    if page and not page.parent.is_dir():
        raise InterlockError(f"{page.parent} is not a folder", "Give --html a file in one that exists.")
    repository = Repository.here()
    if arguments.since is None or arguments.head:
        report = report_of_change(repository, base=arguments.base, head=arguments.head, run=arguments.run)
    else:
        report = report_of_period(repository, arguments.since, run=arguments.run)
    if page:
        from interlock.report.page import as_page

        page.write_text(as_page(report), encoding="utf-8")
    if arguments.format == "json":
        print_json(report.as_json())
    elif arguments.format == "markdown":
        print(as_markdown(report), end="")
    else:
        print(*report_lines(report, Pen(sys.stdout)), sep="\n")
    sys.stdout.flush()
    for error in report.verdict.errors:
        print_error(error)
    return 2 if report.verdict.errors else 0
