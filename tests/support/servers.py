"""Starting real servers on the loopback interface. The benchmarks use this too."""

import re
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

TIMEOUT_S = 120
POLL_INTERVAL_S = 0.02


@dataclass(frozen=True)
class Server:
    url: str
    process: psutil.Popen
    token: str = ""
    """The access token that the explorer printed."""

    def get_example_url(self, example_name: str = "ala2") -> str:
        return f"{self.url}?example={example_name}"


def wait_until[Result](condition: Callable[[], Result], sleep: Callable[[float], None] = time.sleep) -> Result:
    """Return the first true value of `condition`."""
    deadline = time.monotonic() + TIMEOUT_S
    while not (result := condition()):
        assert time.monotonic() < deadline, f"The condition was still false after {TIMEOUT_S} s."
        sleep(POLL_INTERVAL_S)
    return result


@contextmanager
def run_server(module: str, arguments: Sequence[object], **popen_options: object) -> Iterator[Server]:
    """Run `python -m module`, with a free port in place of `{port}` in `arguments`."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", module, *(str(each).replace("{port}", str(port)) for each in arguments)]
    process = psutil.Popen(command, **{"stdout": subprocess.DEVNULL, **popen_options})

    def is_listening() -> bool:
        assert process.poll() is None, f"The server exited with status {process.returncode}."
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    try:
        wait_until(is_listening)
        yield Server(f"http://127.0.0.1:{port}/", process)
    finally:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
        process.wait()


@contextmanager
def serve_explorer(*arguments: object) -> Iterator[Server]:
    """Run `grainscope serve`. The URL is that of the start page, or of a run file among `arguments`."""
    command = ["serve", *arguments, "--no-browser", "--port", "{port}"]
    with run_server("explorer", command, stdout=subprocess.PIPE, text=True) as server:
        yield Server(server.url, server.process, read_token(server))


@contextmanager
def serve_panel_script(script_path: Path, **popen_options: object) -> Iterator[Server]:
    """Run `panel serve`. The URL is that of the script's page."""
    options = ["--address", "127.0.0.1", "--port", "{port}", "--allow-websocket-origin", "127.0.0.1:{port}"]
    with run_server("panel", ["serve", script_path, *options], **popen_options) as server:
        yield Server(f"{server.url}{script_path.stem}", server.process)


def read_token(server: Server) -> str:
    """Block until the server, whose standard output must be a text pipe, prints its token."""
    for line in server.process.stdout:
        if match := re.search(r"token=(\S+)", line):
            return match[1]
    raise AssertionError("The server exited without printing a token.")
