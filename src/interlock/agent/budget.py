"""A hard limit on money and turns: a request is sent only if its worst case fits in what is left."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from interlock.agent.messages import Request
from interlock.agent.outcome import Halt
from interlock.model.errors import InterlockError
from interlock.model.text import plural
from interlock.trace.prices import MILLION, Price
from interlock.trace.usage import Usage

HIDDEN_TOKENS = 1000  # room for what a provider adds to the prompt, such as its instructions on calling tools
SHORTEST_REPLY = 1024  # a tighter limit would most likely pay for a reply that is cut off


@dataclass(frozen=True)
class Budget:
    """The most that one run or conversation may spend. A turn is one request to the model."""

    dollars: float
    turns: int = 50

    def __post_init__(self) -> None:
        if not 0 <= self.dollars < math.inf or self.turns < 1:
            raise InterlockError(
                f"{self.dollars} dollars and {self.turns} turns is not a budget",
                "Give a finite sum, zero or more, and at least one turn.",
            )


class Meter:
    """Charges each request its worst case before it is sent, and corrects that once the usage is known."""

    def __init__(self, budget: Budget, price_at: Callable[[int], Price]) -> None:
        self._budget = budget
        self._price_at = price_at
        self._charges: list[tuple[float, bool]] = []  # dollars, and whether that is exact
        self._size = 0  # of the latest request, in bytes
        self._counted = (0, 0)  # the size of the latest request that a server counted, and its tokens with the reply's
        self._longest_reply = 0
        self._limit = 0  # the `max_tokens` of the latest request
        self._overrun = 0  # the most that a reply went past its limit, as reasoning does on some servers
        self.usage = Usage()

    @property
    def turns(self) -> int:
        return len(self._charges)

    @property
    def spent(self) -> float:
        return math.fsum(dollars for dollars, _ in self._charges)

    @property
    def exact(self) -> bool:
        return all(exact for _, exact in self._charges)

    def reserve(self, request: Request, at_least: int = 0) -> Request:
        """Charge a request's worst case, and return it with its reply limited to what the money left can pay for."""
        if self.turns >= self._budget.turns:
            raise Halt("out_of_budget", f"the limit of {plural(self.turns, 'turn')} is reached")
        prompt = self._most_prompt_tokens(request)
        price = _dearest(self._price_at(prompt))
        per_token = price.output / MILLION
        reading = prompt * max(price.input, price.cache_write or 0, price.cache_read or 0) / MILLION
        fixed = reading + self._overrun * per_token
        left = self._budget.dollars - self.spent
        fewest = min(request.max_tokens, max(SHORTEST_REPLY, self._longest_reply, at_least))
        if (needed := fixed + fewest * per_token) > left:
            raise Halt("out_of_budget", f"the next request could cost ${needed:.4f}, and ${max(left, 0):.4f} is left")
        tokens = min(request.max_tokens, int((left - fixed) / per_token)) if per_token else request.max_tokens
        worst = fixed + tokens * per_token
        self._limit = tokens
        self._charges.append((worst, worst == 0))
        return replace(request, max_tokens=tokens)

    def forget_count(self) -> None:
        """Count the next prompt afresh, since it does not extend the last."""
        self._counted = (0, 0)

    def release(self) -> None:
        """Take back the charge for a request that was refused."""
        self._charges.pop()

    def settle(self, usage: Usage | None) -> float | None:
        """Charge and return the request's exact cost, if that can be known.

        With no usage, its worst case stays charged.
        """
        if usage is not None:
            self.usage += usage
            self._counted = (self._size, usage.prompt + usage.output)
            self._longest_reply = max(self._longest_reply, usage.output)
            self._overrun = max(self._overrun, usage.output - self._limit)
            price = self._price_at(usage.prompt)
            at_most = _dearest(price).cost(usage)
            assert at_most is not None
            self._charges[-1] = (at_most.total, at_most.total == 0 or price.cost(usage) is not None)
        dollars, exact = self._charges[-1]
        return dollars if exact else None

    def _most_prompt_tokens(self, request: Request) -> int:
        """Return an upper bound: the server's last count, and a token for each byte added since."""
        self._size = request.size()
        size, tokens = self._counted
        return tokens + self._size - size + HIDDEN_TOKENS


def _dearest(price: Price) -> Price:
    """Return the price with unknown cache rates at the most that providers charge: reads as input, writes at twice."""
    return replace(
        price,
        cache_read=price.input if price.cache_read is None else price.cache_read,
        cache_write=2 * price.input if price.cache_write is None else price.cache_write,
        cache_write_1h=2 * price.input if price.cache_write_1h is None else price.cache_write_1h,
    )
