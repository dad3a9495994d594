"""Read an invoice into a typed record whose lines must add up to its total.

python examples/invoice.py --model anthropic:claude-sonnet-4-6 examples/invoice.txt
"""

import argparse
from datetime import date
from decimal import Decimal
from pathlib import Path

from pydantic import BaseModel

from interlock.agent import FREE, Agent, Budget, Model


class Line(BaseModel):
    description: str
    amount: Decimal


class Invoice(BaseModel):
    vendor: str
    # These may be null, so the model need not invent what the page does not say.
    due: date | None
    purchase_order: str | None
    lines: list[Line]
    total: Decimal


def lines_add_up(invoice: Invoice) -> str | None:
    added = sum(line.amount for line in invoice.lines)
    if added != invoice.total:
        return f"The lines add up to {added}, but the total is {invoice.total}. Look for a missed or misread line."
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("invoice", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--base-url")
    parser.add_argument("--free", action="store_true", help="the model costs nothing")
    arguments = parser.parse_args()

    agent = Agent(
        Model(arguments.model, base_url=arguments.base_url, price=FREE if arguments.free else None),
        Budget(dollars=0.25, turns=5),
        system="Copy the invoice into the answer. Tax, shipping and discounts are lines too. Never adjust a figure.",
        answer=Invoice,
        checks=[lines_add_up],
        retries=2,
    )
    print(agent.run(arguments.invoice.read_text()).answer.model_dump_json(indent=2))


if __name__ == "__main__":
    main()
