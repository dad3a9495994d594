"""A model: where it is served and what it costs."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from urllib.parse import urlsplit

from interlock.agent.apis import Api, ApiError, Settings
from interlock.agent.messages import Json, Reply, Request, ToolResult
from interlock.model.errors import InterlockError
from interlock.trace.prices import Price, Prices, listed_window

PROVIDERS = ("anthropic", "openai", "openai-responses", "openai-chat")
EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
_ASKS_FOR_RESPONSES = r"(?i)/responses\b|responses (?:api|endpoint)"


class Model:
    """`anthropic:NAME` or `openai:NAME`. The second is the Responses API at OpenAI, and the chat API at other servers.

    The key and the address default to the SDKs' own variables, such as ANTHROPIC_API_KEY and OPENAI_BASE_URL.
    That key is never sent to a `base_url` on another server: give such a server its own `api_key`.
    A model whose exact price is not listed needs `price`, which may be `FREE`. `max_tokens` bounds one reply.
    `thinking` is an effort such as "high", or for Anthropic a number of tokens. `context_window` defaults to the
    listed one. A busy server is tried again for `patience` seconds.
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
        thinking: str | int | None = None,
        temperature: float | None = None,
        top_p: float | None = None,
        context_window: int | None = None,
        patience: float = 120,
    ) -> None:
        self._provider, _, self.name = name.partition(":")
        if self._provider not in PROVIDERS or not self.name:
            raise InterlockError(f"`{name}` is not a model", "Write anthropic:NAME, or openai:NAME.")
        if max_tokens < 1:
            raise InterlockError(f"a reply cannot be held to {max_tokens} tokens", "Allow 1 or more.")
        if context_window is not None and context_window < 1:
            raise InterlockError(f"a context window cannot hold {context_window} tokens", "Allow 1 or more.")
        _check_thinking(thinking, self._provider, max_tokens)
        self.max_tokens, self.patience = max_tokens, patience
        self.shortest_reply = thinking + 1 if isinstance(thinking, int) else 0  # Anthropic refuses a shorter one
        self.context_window = context_window or listed_window(self.name)
        self._prices = Prices({self.name: price} if price else {})
        self.price_at(0)
        settings = Settings(thinking, temperature, top_p)
        self._api, self._other_api = _connect(self._provider, self.name, base_url, api_key, settings)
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
                return self._send(request)
            except ApiError as error:
                if error.status != 400 or error.stop:
                    raise
                self._takes_tool_choice = False
        return self._send(replace(request, force=None))

    def _send(self, request: Request) -> Reply:
        """Send it, and move to the Responses API if a gateway answers the first request by asking for that."""
        try:
            return self._api.send(request)
        except ApiError as error:
            if not (self._other_api and len(request.history) == 1 and re.search(_ASKS_FOR_RESPONSES, error.detail)):
                raise
        self._api, self._other_api = self._other_api, None
        return self._api.send(request)

    def results(self, results: Sequence[tuple[str, ToolResult]]) -> list[Json]:
        return self._api.results(results)


def _check_thinking(thinking: str | int | None, provider: str, max_tokens: int) -> None:
    if isinstance(thinking, int) and provider == "anthropic":
        if not 1024 <= thinking < max_tokens:
            hint = f"Give at least 1024, and fewer than the {max_tokens} of the longest reply."
            raise InterlockError(f"a model cannot think for {thinking} tokens", hint)
    elif thinking is not None and thinking not in EFFORTS:
        hint = f"Give one of {', '.join(EFFORTS)}; or, for Anthropic, a number of tokens."
        raise InterlockError(f"`{thinking}` is not a level of thinking", hint)


def _connect(
    provider: str, name: str, base_url: str | None, api_key: str | None, settings: Settings
) -> tuple[Api, Api | None]:
    """Return the API to use, and the one to fall back on."""
    vendor = provider.partition("-")[0]
    variable = f"{vendor.upper()}_API_KEY"
    configured = os.environ.get(f"{vendor.upper()}_BASE_URL") or None
    base_url = base_url or configured
    if base_url and not base_url.startswith(("http://", "https://")):
        raise InterlockError(f"`{base_url}` is not an address", "Start it with http:// or https://.")
    if base_url and urlsplit(base_url)[:2] != urlsplit(configured or f"https://api.{vendor}.com")[:2]:
        with _variables_withheld(f"{vendor.upper()}_"):
            return _apis(provider, name, base_url, api_key, settings)
    api_key = api_key or os.environ.get(variable)
    if not api_key and not base_url:
        raise InterlockError(f"there is no API key for {vendor}", f"Set {variable}.")
    return _apis(provider, name, base_url, api_key, settings)


@contextmanager
def _variables_withheld(prefix: str) -> Iterator[None]:
    """Hide a provider's variables from its SDK, which would put an organization or a gateway's token in the headers."""
    withheld = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith(prefix)}
    try:
        yield
    finally:
        os.environ.update(withheld)


def _apis(
    provider: str, name: str, base_url: str | None, api_key: str | None, settings: Settings
) -> tuple[Api, Api | None]:
    api_key = api_key or "none"  # a local server wants no key, but the SDKs do
    if provider == "anthropic":  # each SDK takes a second or two to import
        from interlock.agent.apis.anthropic import Messages

        return Messages(name, base_url, api_key, settings), None
    import openai

    from interlock.agent.apis.openai_chat import Chat
    from interlock.agent.apis.openai_responses import Responses

    client = openai.OpenAI(base_url=base_url, api_key=api_key, max_retries=0)
    chat, responses = Chat(name, client, settings), Responses(name, client, settings)
    if provider == "openai-chat":
        return chat, None
    is_responses = provider == "openai-responses" or client.base_url.host.endswith("api.openai.com")
    return (responses, None) if is_responses else (chat, responses)
