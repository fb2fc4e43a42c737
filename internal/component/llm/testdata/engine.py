"""Stands in for an engine under the supervisor. It runs until it reads an exit code on stdin."""

import http.server
import os
import signal
import sys
import threading


class Health(http.server.BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


signal.signal(signal.SIGTERM, lambda *_: os.write(2, b"engine: draining\n"))
if "--headless" not in sys.argv:
    server = http.server.HTTPServer(("127.0.0.1", int(os.environ["MLPLAT_ENGINE_PORT"])), Health)
    threading.Thread(target=server.serve_forever, daemon=True).start()
os.write(2, f"engine: started with {' '.join(sys.argv[1:])}\n".encode())
sys.exit(int(sys.stdin.readline() or 0))
