"""Runs one pod's share of an LLM instance that spans several pods.

An engine cannot take a restarted rank back, and a StatefulSet restarts pods one by one. So each
container draws an id and serves it on a side port. The engines start once all pods of one template
have seen each other, and when any id changes, every supervisor exits for the kubelet to restart it.

Usage: supervisor.py COMMAND [ARGUMENT...], with the MLPLAT_* variables of Settings.
"""

from __future__ import annotations

import contextlib
import dataclasses
import http.client
import http.server
import json
import os
import shlex
import signal
import socket
import socketserver
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

POLL_SECONDS = 0.5
PEER_SECONDS = 3
HEALTH_SECONDS = 9
# A peer that refuses connections is gone at once. One that is only silent gets this long.
SILENCE_SECONDS = 30
NETWORK_ERRORS = (OSError, http.client.HTTPException, ValueError)


@dataclasses.dataclass(frozen=True)
class Settings:
    rank: int
    hosts: list[str]
    revision: str
    port: int
    engine_port: int
    health_path: str
    worker_args: list[str]
    worker_metrics: bool
    drain_delay: float
    drain_timeout: float

    @classmethod
    def from_environment(cls) -> Settings:
        env = os.environ
        return cls(
            rank=int(env["MLPLAT_POD_NAME"].rpartition("-")[2]),
            hosts=env["MLPLAT_HOSTS"].split(","),
            revision=env["MLPLAT_REVISION"],
            port=int(env["MLPLAT_SUPERVISOR_PORT"]),
            engine_port=int(env["MLPLAT_ENGINE_PORT"]),
            health_path=env["MLPLAT_HEALTH_PATH"],
            worker_args=shlex.split(env.get("MLPLAT_WORKER_ARGS", "")),
            worker_metrics="MLPLAT_WORKER_METRICS" in env,
            drain_delay=float(env["MLPLAT_DRAIN_DELAY"]),
            drain_timeout=float(env["MLPLAT_DRAIN_TIMEOUT"]),
        )


@dataclasses.dataclass
class State:
    """What a supervisor tells its peers."""

    host: str
    revision: str
    id: str
    # The ids that this pod started its engine with, by rank. Empty while it waits.
    members: list[str]
    stopping: bool = False


@dataclasses.dataclass
class Peer:
    address: str
    state: State
    heard: float
    gone: bool = False


def log(message: str) -> None:
    print(f"mlplat supervisor: {message}", file=sys.stderr, flush=True)


def get(address: str, port: int, path: str, timeout: float) -> tuple[int, bytes]:
    # Unlike urllib, http.client ignores the proxy variables that are set for model downloads.
    with contextlib.closing(http.client.HTTPConnection(address, port, timeout=timeout)) as connection:
        connection.request("GET", path)
        response = connection.getresponse()
        return response.status, response.read()


class Supervisor:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.state = State(settings.hosts[settings.rank], settings.revision, uuid.uuid4().hex, [])
        self.peers: list[Peer] = []
        self.has_served = False
        self.pool = ThreadPoolExecutor(len(settings.hosts))

    @property
    def leads(self) -> bool:
        return self.settings.rank == 0

    def stop(self, *_: object) -> None:
        self.state.stopping = True

    def run(self, command: list[str]) -> int:
        if not self.meet():
            return 0
        try:
            engine = self.start(command)
        except OSError as error:
            log(f"cannot start the engine: {error}")
            return 127
        try:
            return self.watch(engine)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(engine.pid, signal.SIGKILL)

    def meet(self) -> bool:
        """Waits until the instance is complete. Returns False if told to stop first."""
        reported = ""
        while not self.state.stopping:
            found = list(self.pool.map(self.find, self.settings.hosts))
            obstacle = self.obstacle(found)
            if not obstacle:
                self.peers = [peer for peer in found if peer]
                self.state.members = [peer.state.id for peer in self.peers]
                return True
            if obstacle != reported:
                log(f"waiting: {obstacle}")
                reported = obstacle
            time.sleep(POLL_SECONDS)
        return False

    def find(self, host: str) -> Peer | None:
        try:
            address = socket.gethostbyname(host)
            state = self.ask(address)
        except NETWORK_ERRORS:
            return None
        # A cached name can point at an address that another pod has taken over.
        return Peer(address, state, time.monotonic()) if state.host == host else None

    def ask(self, address: str) -> State:
        _, body = get(address, self.settings.port, "/state", PEER_SECONDS)
        try:
            return State(**json.loads(body))
        except TypeError as error:
            raise ValueError(f"{address} is not a supervisor") from error

    def obstacle(self, found: list[Peer | None]) -> str:
        ids = [peer.state.id for peer in found if peer]
        for host, peer in zip(self.settings.hosts, found):
            if not peer:
                return f"{host} does not answer"
            if peer.state.revision != self.state.revision:
                return f"{host} has another pod template"
            if peer.state.stopping or peer.state.members not in ([], ids):
                return f"{host} has yet to restart"
        return ""

    def start(self, command: list[str]) -> subprocess.Popen[bytes]:
        leader = self.peers[0].address
        variables = {"MLPLAT_LEADER": leader, "MLPLAT_RANK": str(self.settings.rank)}
        for name, value in variables.items():
            command = [word.replace(f"$({name})", value) for word in command]
        if not self.leads:
            command += self.settings.worker_args
        log(f"starting rank {self.settings.rank} of {len(self.peers)}; the leader is {leader}")
        return subprocess.Popen(command, env={**os.environ, **variables}, start_new_session=True)

    def watch(self, engine: subprocess.Popen[bytes]) -> int:
        """Returns the exit code: 0 unless this pod's own engine failed, so that the culprit stands out."""
        while True:
            self.refresh()
            if any(peer.state.stopping for peer in self.peers) or self.state.stopping:
                self.drain(engine)
                return 0
            if gone := [peer.state.host for peer in self.peers if peer.gone]:
                log(f"restarting with the instance: lost {', '.join(gone)}")
                return 0
            if (code := engine.poll()) is not None:
                log(f"the engine exited with code {code}")
                return 128 - code if code < 0 else code or 1
            time.sleep(POLL_SECONDS)

    def refresh(self) -> None:
        list(self.pool.map(self.refresh_peer, self.peers))

    def refresh_peer(self, peer: Peer) -> None:
        # The address is the one from the meeting, so a DNS outage does not end the instance.
        try:
            state = self.ask(peer.address)
        except NETWORK_ERRORS as error:
            peer.gone = isinstance(error, ConnectionRefusedError) or time.monotonic() - peer.heard > SILENCE_SECONDS
            return
        peer.gone = state.id != peer.state.id
        if not peer.gone:
            peer.state, peer.heard = state, time.monotonic()

    def drain(self, engine: subprocess.Popen[bytes]) -> None:
        """Lets the leader finish its requests, for which it needs every worker, whichever pod was told to stop."""
        self.stop()
        log("the instance is stopping")
        if not self.leads:
            self.linger(engine, self.settings.drain_delay + self.settings.drain_timeout)
        elif self.has_served:
            self.linger(engine, self.settings.drain_delay)
            engine.terminate()
            self.linger(engine, self.settings.drain_timeout)

    def linger(self, engine: subprocess.Popen[bytes], seconds: float) -> None:
        """Waits that long, or until the instance has lost a part and can answer nothing more."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and engine.poll() is None and not any(peer.gone for peer in self.peers):
            time.sleep(POLL_SECONDS)
            self.refresh()

    def engine_is_healthy(self) -> bool:
        address, port = "127.0.0.1", self.settings.engine_port
        try:
            if not self.settings.health_path:
                socket.create_connection((address, port), HEALTH_SECONDS).close()
            elif get(address, port, self.settings.health_path, HEALTH_SECONDS)[0] != 200:
                return False
        except NETWORK_ERRORS:
            return False
        self.has_served = True
        return True

    def is_ready(self) -> bool:
        # A rolling update replaces the leader last and waits for each worker, so a worker is always ready.
        return not self.leads or not self.state.stopping and self.engine_is_healthy()

    def is_alive(self) -> bool:
        return self.state.stopping or self.is_ready()

    def serve(self, address: str) -> None:
        """Answers peers and the kubelet's probes, in the background."""
        state = self.state
        probes = {"/ready": self.is_ready, "/alive": self.is_alive, "/state": lambda: True}

        def answer(path: str) -> tuple[int, bytes]:
            probe = probes.get(path)
            return 404 if not probe else 200 if probe() else 503, json.dumps(dataclasses.asdict(state)).encode()

        serve(address, self.settings.port, answer)
        if self.settings.worker_metrics and not self.leads:
            # A worker has the leader's annotations and no server, so Prometheus would report it as down.
            serve(address, self.settings.engine_port, lambda path: (200 if path == "/metrics" else 404, b""))


def serve(address: str, port: int, answer: Callable[[str], tuple[int, bytes]]) -> None:
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            status, body = answer(self.path)
            with contextlib.suppress(ConnectionError):
                self.send_response(status)
                self.send_header("Content-Type", "text/plain")
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            """Keeps the polling out of the engine's log."""

    class Server(socketserver.ThreadingTCPServer):
        allow_reuse_address = True
        daemon_threads = True
        request_queue_size = 128

    threading.Thread(target=Server((address, port), Handler).serve_forever, daemon=True).start()


def main() -> int:
    supervisor = Supervisor(Settings.from_environment())
    signal.signal(signal.SIGTERM, supervisor.stop)
    supervisor.serve(os.environ["MLPLAT_POD_IP"])
    return supervisor.run(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
