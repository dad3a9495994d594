"""A support agent that cannot refund before it has checked who is asking, nor more than was paid.

python examples/refund.py --model anthropic:claude-sonnet-4-6 "I am ann@example.com, PIN 4821. Refund order A-17."
"""

import argparse
from dataclasses import dataclass

from interlock.agent import FREE, Agent, Budget, Model, RequiredStep, ToolCall, ToolError

LIMIT_CENTS = 50_000


@dataclass
class Order:
    email: str
    paid_cents: int
    refunded_cents: int = 0


PINS = {"ann@example.com": "4821", "bob@example.com": "7730"}
ORDERS = {"A-17": Order("ann@example.com", 4_900), "B-02": Order("bob@example.com", 120_000)}


def verify_identity(email: str, pin: str) -> bool:
    """Check that the customer is who they say they are."""
    if PINS.get(email) != pin:
        raise ToolError("The address and the PIN do not match.")
    return True  # nothing else unlocks the tools that require this step


def list_orders(email: str) -> dict[str, Order]:
    """The customer's orders, by id."""
    return {id: order for id, order in ORDERS.items() if order.email == email}


def refund(email: str, order_id: str, cents: int) -> str:
    """Pay back all or part of an order."""
    order = list_orders(email).get(order_id)
    if order is None:
        raise ToolError(f"This customer has no order {order_id}.")
    if not 0 < cents <= order.paid_cents - order.refunded_cents:
        raise ToolError(f"Up to {order.paid_cents - order.refunded_cents} cents can be refunded.")
    order.refunded_cents += cents
    return f"Refunded {cents} cents."


def large_refunds_need_a_person(call: ToolCall) -> str | None:
    if call.name != "refund" or call.arguments["order_id"] not in ORDERS:
        return None
    if ORDERS[call.arguments["order_id"]].refunded_cents + call.arguments["cents"] > LIMIT_CENTS:
        return "A refund this large needs a person. Tell the customer to phone the shop."
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("message")
    parser.add_argument("--model", required=True)
    parser.add_argument("--base-url")
    parser.add_argument("--free", action="store_true", help="the model costs nothing")
    arguments = parser.parse_args()

    agent = Agent(
        Model(arguments.model, base_url=arguments.base_url, price=FREE if arguments.free else None),
        Budget(dollars=0.25, turns=10),
        system="You answer the customers of a small shop.",
        tools=[verify_identity, list_orders, refund],
        required=[
            RequiredStep("verify_identity", before="list_orders", same=["email"]),
            RequiredStep("verify_identity", before="refund", same=["email"]),
        ],
        before=[large_refunds_need_a_person],
    )
    outcome = agent.run(arguments.message)
    print(outcome.answer)
    print(f"Refunded: {sum(order.refunded_cents for order in ORDERS.values())} cents. Cost: ${outcome.cost:.4f}.")


if __name__ == "__main__":
    main()
