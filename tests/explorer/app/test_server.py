import http.client
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from engine import InputError
from explorer.app.server import serve_forever
from tests.support.servers import serve_explorer

UPGRADE_HEADERS = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


@pytest.fixture(scope="module")
def server():
    hosts = ["lecture.example.org", "node.example.org:8080", "https://secure.example.org:443/"]
    with serve_explorer(*(f"--host={host}" for host in hosts)) as server:
        yield server


@pytest.mark.parametrize(
    ("origin", "expected_status"),
    [
        ("http://localhost:9000", 101),
        ("https://lecture.example.org", 101),
        ("https://secure.example.org", 101),
        ("http://node.example.org:8080", 101),
        ("http://node.example.org:9090", 403),
        ("https://other.example.org", 403),
    ],
)
def test_websocket_accepts_only_allowed_origins(server, origin, expected_status):
    connection = http.client.HTTPConnection(urlsplit(server.url).netloc)
    connection.request("GET", "/ws", headers=UPGRADE_HEADERS | {"Origin": origin})
    status = connection.getresponse().status
    connection.close()
    assert status == expected_status


def test_occupied_port_raises_input_error():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        with pytest.raises(InputError, match=f"Cannot listen on 127.0.0.1, port {port}"):
            serve_forever(run_path=None, address="127.0.0.1", port=port, hosts=[], open_browser=False)


@pytest.mark.parametrize(
    ("module", "deferred_imports"),
    [("explorer.app.server", {"panel", "mdtraj"}), ("explorer.app.browser_tab", {"mdtraj", "numba", "torch"})],
)
def test_startup_defers_heavy_imports(module, deferred_imports):
    output = subprocess.check_output([sys.executable, "-c", f"import sys, {module}; print(*sys.modules)"], text=True)
    assert deferred_imports.isdisjoint(output.split())
