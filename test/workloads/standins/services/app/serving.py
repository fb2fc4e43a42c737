"""The HTTP server that the test services share."""

import json
import os
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


def serve(routes: dict[str, Callable[..., object]]) -> None:
    """Answers each path with its function's result as JSON. The query string gives the function's arguments."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            url = urlsplit(self.path)
            try:
                status, answer = 200, routes[url.path](**dict(parse_qsl(url.query)))
            except Exception as error:
                status, answer = 500, repr(error)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        def log_message(self, *_: object) -> None:
            pass

    ThreadingHTTPServer.request_queue_size = 128
    ThreadingHTTPServer(("", int(os.environ.get("PORT", "8080"))), Handler).serve_forever()
