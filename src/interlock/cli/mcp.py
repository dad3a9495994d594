"""Serve `verify_symbol`, `find_callers` and `check_change` to an agent, over the Model Context Protocol on stdio.

The tools read the checkout that the server is started in. Outside one, none is offered.

examples:
  claude mcp add interlock -- interlock mcp
  codex mcp add interlock -- interlock mcp"""

import argparse
import os

from interlock.cli.terminal import print_error


def configure(parser: argparse.ArgumentParser) -> None:
    """It takes no arguments."""


def run(arguments: argparse.Namespace) -> int:
    from interlock.lookup.server import serve, why_unavailable

    folder = os.getcwd()
    if error := why_unavailable(folder):
        print_error(error)  # for the client's log; the server still answers, with no tools
    serve(folder)
    return 0
