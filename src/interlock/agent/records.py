"""What happens in a run, as the records of its journal."""

import uuid
from dataclasses import asdict

from interlock.agent.budget import Meter
from interlock.agent.dispatch import Handled
from interlock.agent.messages import Json, Reply, Stop, ToolCall
from interlock.trace.journal import FORMAT, VERSION, Call, Ended, Replied, Returned, Started, Status


def started(model: str, system: str, tools: list[Json]) -> Started:
    return Started(
        type="start", format=FORMAT, version=VERSION, id=str(uuid.uuid4()), model=model, system=system, tools=tools
    )


def replied(reply: Reply, cost: float | None, spent: float) -> Replied:
    return Replied(
        type="reply",
        text=reply.text,
        calls=[_call(call) for call in reply.calls],
        stop_reason=reply.reason,
        discarded=reply.stop not in (Stop.COMPLETE, Stop.PAUSED),
        usage=asdict(reply.usage) if reply.usage else None,
        cost=cost,
        spent=spent,
    )


def returned(call: ToolCall, handled: Handled) -> Returned:
    return Returned(
        type="result",
        call=_call(call),
        text=handled.result.text,
        is_error=handled.result.is_error,
        is_retryable=handled.result.is_retryable,
        denied=handled.denied,
        decisions=handled.decisions,
    )


def ended(status: Status, reason: str, meter: Meter) -> Ended:
    return Ended(
        type="end",
        status=status,
        reason=reason,
        spent=meter.spent,
        exact=meter.exact,
        turns=meter.turns,
        usage=asdict(meter.usage),
    )


def _call(call: ToolCall) -> Call:
    return Call(id=call.id, name=call.name, arguments=call.arguments)
