"""Makes vLLM ask for its API key on every path but those of probes and metrics.

By itself it guards /v1 and a few other prefixes, and runs the model for anybody at /invocations,
/pooling, /score and /rerank.
"""

from __future__ import annotations

import hmac
import os
from collections.abc import Awaitable, Callable
from typing import Any

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

OPEN_PATHS = ("/health", "/ping", "/metrics")


class RequireKey:
    """An ASGI middleware, for vLLM's --middleware."""

    def __init__(self, app: Callable[[Message, Receive, Send], Awaitable[None]]) -> None:
        self.app = app
        self.key = os.fsencode(os.environ["VLLM_API_KEY"])
        if not self.key:
            raise ValueError("the API key is empty; put one in the Secret that apiKey names")

    def allows(self, scope: Message) -> bool:
        if scope["type"] == "lifespan" or scope.get("method") == "OPTIONS":
            return True
        if scope["path"].removeprefix(scope.get("root_path", "")).rstrip("/") in OPEN_PATHS:
            return True
        scheme, _, token = dict(scope["headers"]).get(b"authorization", b"").partition(b" ")
        return scheme.lower() == b"bearer" and hmac.compare_digest(token, self.key)

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if self.allows(scope):
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            headers = [(b"content-type", b"application/json")]
            await send({"type": "http.response.start", "status": 401, "headers": headers})
            await send({"type": "http.response.body", "body": b'{"error":"Unauthorized"}'})
