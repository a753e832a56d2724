"""`rasa run --enable-api` on loopback: starting it, sending to it, and reading its memory from /proc."""

import asyncio
import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import aiohttp

# Rasa starts several workers only with a lock store of another kind than its own. Parsing takes no lock.
_LOCK_STORE = """
from rasa.core.lock_store import InMemoryLockStore

class Locks(InMemoryLockStore):
    def __init__(self, endpoint_config):
        super().__init__()
"""
_START_SECONDS = 180


class Reply(NamedTuple):
    status: int  # 0 if the connection failed
    body: bytes
    seconds: float


@dataclass
class Server:
    pid: int
    port: int

    def parse(self, texts: Sequence[str], *, n_clients: int = 1) -> list[Reply]:
        return asyncio.run(self._send("POST", "/model/parse", [{"text": text} for text in texts], n_clients))

    def replace_model(self, archive: Path) -> Reply:
        return asyncio.run(self._send("PUT", "/model", [{"model_file": str(archive)}], 1))[0]

    def memory_mb(self, field: str = "VmRSS") -> float:
        return int(Path(f"/proc/{self.pid}/status").read_text().partition(f"{field}:")[2].split()[0]) / 1024

    def forget_peak_memory(self) -> None:
        Path(f"/proc/{self.pid}/clear_refs").write_text("5")

    def workers_cpu_ticks(self) -> list[int]:
        children = subprocess.run(["pgrep", "-P", str(self.pid)], capture_output=True, text=True).stdout.split()
        return [int(Path(f"/proc/{child}/stat").read_text().rpartition(")")[2].split()[11]) for child in children]

    async def _send(self, method: str, path: str, payloads: list[dict], n_clients: int) -> list[Reply]:
        replies: dict[int, Reply] = {}
        waiting = enumerate(payloads)

        async def client() -> None:
            async with aiohttp.ClientSession(f"http://127.0.0.1:{self.port}") as session:
                for index, payload in waiting:
                    began = time.perf_counter()
                    try:
                        async with session.request(method, path, data=json.dumps(payload)) as response:
                            status, body = response.status, await response.read()
                    except (aiohttp.ClientError, asyncio.TimeoutError) as error:
                        status, body = 0, repr(error).encode()
                    replies[index] = Reply(status, body, time.perf_counter() - began)

        await asyncio.gather(*(client() for _ in range(n_clients)))
        return [replies[index] for index in range(len(payloads))]


@contextmanager
def serving(archive: Path, *, n_workers: int = 1) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("w") as log:
        if n_workers > 1:
            Path(folder, "locks.py").write_text(_LOCK_STORE)
            Path(folder, "endpoints.yml").write_text("lock_store: {type: locks.Locks}")
        command = ["run", "--enable-api", "--model", str(archive), "--interface", "127.0.0.1", "--port", str(port)]
        process = subprocess.Popen(
            [sys.executable, "-m", "rasa", *command],
            cwd=folder,
            env=os.environ | {"SANIC_WORKERS": str(n_workers), "TMPDIR": folder},
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        try:
            server, deadline = Server(process.pid, port), time.monotonic() + _START_SECONDS
            while _n_ready(Path(log.name)) < n_workers or not server.parse(["hello"])[0].status:
                if process.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"The server did not start:\n{Path(log.name).read_text()}")
                time.sleep(0.2)
            yield server
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _n_ready(log: Path) -> int:
    return len(re.findall("Rasa server is up and running", log.read_text()))
