"""A model: where it is served and what it costs."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from urllib.parse import urlsplit

from interlock.agent.apis import Api, ApiError
from interlock.agent.messages import Json, Reply, Request, ToolResult
from interlock.model.errors import InterlockError
from interlock.trace.prices import Price, Prices

PROVIDERS = ("anthropic", "openai")


class Model:
    """`anthropic:NAME`, or `openai:NAME` for any server that speaks OpenAI's chat API.

    The key and the address default to the SDKs' own variables, such as ANTHROPIC_API_KEY and OPENAI_BASE_URL.
    That key is never sent to a `base_url` on another server: give such a server its own `api_key`.
    A model whose exact price is not listed needs `price`, which may be `FREE`. `max_tokens` bounds one reply.
    Its methods are for the loop, and are no part of the public API.
    """

    def __init__(
        self,
        name: str,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        price: Price | None = None,
        max_tokens: int = 8192,
    ) -> None:
        provider, _, self.name = name.partition(":")
        if provider not in PROVIDERS or not self.name:
            raise InterlockError(f"`{name}` is not a model", "Write anthropic:NAME, or openai:NAME for a chat server.")
        if max_tokens < 1:
            raise InterlockError(f"a reply cannot be held to {max_tokens} tokens", "Allow 1 or more.")
        self.max_tokens = max_tokens
        self._prices = Prices({self.name: price} if price else {})
        self.price_at(0)
        self._api = _connect(provider, self.name, base_url, api_key)
        self._takes_tool_choice = True

    def price_at(self, prompt: int) -> Price:
        if price := self._prices.find(self.name, prompt):
            return price
        raise InterlockError(
            f"there is no exact price for `{self.name}`, so no budget could be kept",
            f"Give one in dollars per million tokens, as --price {self.name}=INPUT,OUTPUT or --price {self.name}=free"
            " (in Python, price=Price(...) or price=FREE).",
        )

    def send(self, request: Request) -> Reply:
        """Send a request. A model that refuses a forced tool is asked once more without it, and never forced again."""
        if request.force and self._takes_tool_choice:
            try:
                return self._api.send(request)
            except ApiError as error:
                if error.status != 400:
                    raise
                self._takes_tool_choice = False
        return self._api.send(replace(request, force=None))

    def results(self, results: Sequence[tuple[str, ToolResult]]) -> list[Json]:
        return self._api.results(results)


def _connect(provider: str, name: str, base_url: str | None, api_key: str | None) -> Api:
    variable = f"{provider.upper()}_API_KEY"
    configured = os.environ.get(f"{provider.upper()}_BASE_URL") or None
    base_url = base_url or configured
    if base_url and not base_url.startswith(("http://", "https://")):
        raise InterlockError(f"`{base_url}` is not an address", "Start it with http:// or https://.")
    if base_url and urlsplit(base_url)[:2] != urlsplit(configured or f"https://api.{provider}.com")[:2]:
        with _variables_withheld(f"{provider.upper()}_"):
            return _client(provider, name, base_url, api_key)
    api_key = api_key or os.environ.get(variable)
    if not api_key and not base_url:
        raise InterlockError(f"there is no API key for {provider}", f"Set {variable}.")
    return _client(provider, name, base_url, api_key)


@contextmanager
def _variables_withheld(prefix: str) -> Iterator[None]:
    """Hide a provider's variables from its SDK, which would put an organization or a gateway's token in the headers."""
    withheld = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith(prefix)}
    try:
        yield
    finally:
        os.environ.update(withheld)


def _client(provider: str, name: str, base_url: str | None, api_key: str | None) -> Api:
    api_key = api_key or "none"  # a local server wants no key, but the SDKs do
    if provider == "anthropic":  # each SDK takes a second or two to import
        from interlock.agent.apis.anthropic import Messages

        return Messages(name, base_url, api_key)
    from interlock.agent.apis.openai import Chat

    return Chat(name, base_url, api_key)
