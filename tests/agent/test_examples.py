import json
import runpy
import sys
from pathlib import Path

import pytest
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

from tests.agent.server import call

EXAMPLES = Path(__file__).parents[2] / "examples"
both = pytest.mark.parametrize("provider", ["anthropic", "openai"])


@pytest.fixture
def example(serve, monkeypatch, capsys):
    def example(name, argument, script):
        server = serve(script)
        monkeypatch.setattr(sys, "argv", [name, str(argument), "--model", server.name, "--base-url", server.url])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out, server.results()

    return example


@both
def test_the_refund_waits_for_the_identity_check(example):
    refund = call("refund", email="ann@example.com", order_id="A-17", cents=4900)
    wrong, right = (call("verify_identity", email="ann@example.com", pin=pin) for pin in ("0000", "4821"))
    printed, results = example("refund.py", "Refund A-17.", [refund, wrong, refund, right, refund, "Refunded."])
    assert ["isError" in result for result in results] == [True, True, True, False, False]
    assert "Refunded: 4900 cents." in printed


def test_a_large_refund_cannot_be_split_to_pass(example):
    part = call("refund", email="bob@example.com", order_id="B-02", cents=40_000)
    script = [call("verify_identity", email="bob@example.com", pin="7730"), part, part, "Please phone us."]
    printed, results = example("refund.py", "Refund B-02.", script)
    assert "needs a person" in results[-1]
    assert "Refunded: 40000 cents." in printed


@both
def test_the_invoice_is_sent_back_until_its_lines_add_up(example):
    def answer(*amounts):
        lines = [{"description": "item", "amount": amount} for amount in amounts]
        return call("final_answer", vendor="Example Paper Co.", due=None, purchase_order=None, lines=lines, total=168)

    script = [answer("42.50", "118.00"), answer("42.50", "118.00", "7.50")]
    printed, results = example("invoice.py", EXAMPLES / "invoice.txt", script)
    assert "add up to 160.50, but the total is 168" in results[0]
    invoice = json.loads(printed)
    assert (len(invoice["lines"]), invoice["due"]) == (3, None)


def test_the_gates_work_in_another_frameworks_hooks(project, monkeypatch):
    tests = "def test_one():\n    assert abs(-1) == 1\n"
    project.commit({"test_one.py": tests, "broken.py": "x = 1\n"})
    monkeypatch.chdir(project.root)
    told = []

    def model(messages, _info):
        if len(messages) == 1:
            return ModelResponse([ToolCallPart("write_file", {"path": "test_one.py", "content": ""})])
        told.append(messages[-1].parts[0].content)
        if len(told) == 1:
            return ModelResponse([ToolCallPart("write_file", {"path": "broken.py", "content": "def (:\n"})])
        return ModelResponse([TextPart("Done.")])

    monkeypatch.setattr(sys, "argv", ["example", FunctionModel(model), "Go green."])
    runpy.run_path(str(EXAMPLES / "pydantic_ai_gates.py"), run_name="__main__")
    denied, warned, sent_back = told
    assert "tests/deleted" in denied
    assert project.read("test_one.py") == tests
    assert warned.startswith("Written.")
    assert "shape/syntax" in sent_back
