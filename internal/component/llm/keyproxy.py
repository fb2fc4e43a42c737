"""Runs a router behind a check of the API key.

Neither router protects itself. vLLM's lets any caller add a worker and, for prefill and decode, puts
its own key on every request. SGLang's answers questions about its workers without one. So the router
listens on loopback, and this program relays to it what carries the key.

Usage: keyproxy.py COMMAND [ARGUMENT...], with the MLPLAT_* variables that main reads.
"""

from __future__ import annotations

import asyncio
import contextlib
import hmac
import os
import signal
import sys
from http import HTTPStatus

OPEN_PATHS = (b"/liveness", b"/readiness", b"/health")
HEAD_SECONDS = 60
LINGER_SECONDS = 5
CHUNK_BYTES = 1 << 16


class Head:
    """A request's first line and headers."""

    def __init__(self, raw: bytes) -> None:
        self.first, *headers = raw.splitlines()
        self.headers = [line for line in headers if line]

    def is_open(self) -> bool:
        """Probes carry no key, and neither does a browser's preflight."""
        method, _, rest = self.first.partition(b" ")
        return method == b"OPTIONS" or (method == b"GET" and rest.partition(b" ")[0] in OPEN_PATHS)

    def carries(self, key: bytes) -> bool:
        for line in self.headers:
            name, _, value = line.partition(b":")
            if name.lower() == b"authorization":
                scheme, _, token = value.strip().partition(b" ")
                return scheme.lower() == b"bearer" and hmac.compare_digest(token, key)
        return False

    def without(self, *names: bytes) -> bytes:
        """Makes this the connection's only request, since an ingress sends several callers' over one."""
        kept = [line for line in self.headers if line.partition(b":")[0].lower() not in (b"connection", *names)]
        return b"\r\n".join([self.first, b"Connection: close", *kept, b"", b""])


class Proxy:
    def __init__(self, key: bytes, router_port: int) -> None:
        self.key = key
        self.router_port = router_port
        self.connections: set[asyncio.Task[None]] = set()

    def accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(self.serve(reader, writer))
        self.connections.add(task)
        task.add_done_callback(self.connections.discard)

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # These are callers that hang up, stall, or do not speak HTTP.
        with contextlib.suppress(OSError, EOFError, asyncio.TimeoutError, asyncio.LimitOverrunError):
            with contextlib.closing(writer):
                head = Head(await asyncio.wait_for(reader.readuntil(b"\r\n\r\n"), HEAD_SECONDS))
                if head.carries(self.key) or head.is_open():
                    await self.relay(head, reader, writer)
                else:
                    await refuse(HTTPStatus.UNAUTHORIZED, reader, writer)
            await writer.wait_closed()

    async def relay(self, head: Head, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            router_reader, router_writer = await asyncio.open_connection("127.0.0.1", self.router_port)
        except OSError:
            await refuse(HTTPStatus.SERVICE_UNAVAILABLE, reader, writer)
            return
        with contextlib.closing(router_writer):
            if not head.carries(self.key):
                router_writer.write(head.without(b"content-length", b"transfer-encoding"))
                await copy(router_reader, writer)
                return
            router_writer.write(head.without())
            upload = asyncio.create_task(copy(reader, router_writer))
            # A caller that hangs up must end its request, so that the engine stops generating.
            upload.add_done_callback(lambda _: router_writer.close())
            await copy(router_reader, writer)
            upload.cancel()


async def copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.suppress(OSError):
        while chunk := await reader.read(CHUNK_BYTES):
            writer.write(chunk)
            await writer.drain()


async def refuse(status: HTTPStatus, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    body = f'{{"error":"{status.phrase}"}}'
    head = f"HTTP/1.1 {status.value} {status.phrase}\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    writer.write(f"{head}\r\nConnection: close\r\n\r\n{body}".encode())
    writer.write_eof()
    # Closing with the body unread would reset the connection before the caller has the answer.
    await asyncio.wait_for(discard(reader), LINGER_SECONDS)


async def discard(reader: asyncio.StreamReader) -> None:
    while await reader.read(CHUNK_BYTES):
        pass


async def main() -> int:
    env = os.environ
    if not env["MLPLAT_API_KEY"]:
        sys.exit("mlplat: the API key is empty; put one in the Secret that apiKey names")
    proxy = Proxy(os.fsencode(env["MLPLAT_API_KEY"]), int(env["MLPLAT_ROUTER_PORT"]))
    await asyncio.start_server(proxy.accept, env["MLPLAT_HOST"], int(env["MLPLAT_PORT"]), backlog=1024)
    router = await asyncio.create_subprocess_exec(*sys.argv[1:])
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, router.terminate)
    code = await router.wait()
    if proxy.connections:
        await asyncio.wait(proxy.connections, timeout=LINGER_SECONDS)
    return 128 - code if code < 0 else code


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
