import subprocess
import sys
import threading
from types import SimpleNamespace
from unittest.mock import Mock

import bokeh.server.session
import pytest
from bokeh.application import Application
from bokeh.application.handlers import FunctionHandler
from bokeh.document import Document
from bokeh.model import Model
from bokeh.models import Div
from bokeh.protocol import Protocol
from bokeh.server.connection import ServerConnection
from bokeh.server.contexts import ApplicationContext
from bokeh.server.server import BaseServer
from bokeh.server.session import ServerSession
from bokeh.server.tornado import BokehTornado
from bokeh.server.util import check_allowlist
from tornado.websocket import WebSocketHandler

from explorer.compat import bokeh as compat
from explorer.compat.checks import CompatibilityError

PATCH_TARGETS = [
    (Model, "ref"),
    (bokeh.server.session, "_run_in_executor"),
    (ApplicationContext, "_can_initialize_document_in_worker"),
]
IMPORT_CHECK = """
import importlib, pkgutil, sys
import bokeh.server.session
from bokeh.model import Model
from bokeh.server.contexts import ApplicationContext

def list_targets():
    return [
        vars(Model)["ref"], bokeh.server.session._run_in_executor, ApplicationContext._can_initialize_document_in_worker
    ]

originals = list_targets()
import explorer.compat
for module in pkgutil.iter_modules(explorer.compat.__path__, "explorer.compat."):
    importlib.import_module(module.name)
assert list_targets() == originals
assert "nglview._frontend" not in sys.modules
"""


@pytest.fixture(autouse=True)
def restore_patch_targets(monkeypatch):
    for owner, name in PATCH_TARGETS:
        monkeypatch.setattr(owner, name, vars(owner)[name])


@pytest.fixture
def application():
    return Application(FunctionHandler(lambda document: None))


@pytest.fixture
def session():
    return ServerSession("session", Document(), io_loop=Mock())


@pytest.fixture
def document(session):
    return Mock(session_context=SimpleNamespace(session=session))


@pytest.fixture
def server(application):
    server = BaseServer.__new__(BaseServer)
    tornado_app = BokehTornado({"/": application})
    tornado_app.initialize = Mock()
    server.__init__(Mock(), tornado_app, Mock())
    return server


def connect_socket(session, socket):
    return ServerConnection(Protocol(), socket, Mock(), session)


def test_import_patches_nothing():
    subprocess.run([sys.executable, "-c", IMPORT_CHECK], check=True)


@pytest.mark.parametrize(("owner", "name"), PATCH_TARGETS)
def test_missing_patch_target_raises(monkeypatch, owner, name):
    monkeypatch.delattr(owner, name)
    with pytest.raises(CompatibilityError, match=rf"bokeh \d.* has no .*\.{name}"):
        compat.apply_server_patches()


@pytest.mark.parametrize("call_count", [1, 2])
def test_model_reference_is_cached(call_count):
    for _ in range(call_count):
        compat.apply_server_patches()
    model = Div()
    assert model.ref is model.ref
    assert model.ref == {"id": model.id}


def test_callbacks_run_on_calling_thread():
    compat.run_callbacks_on_event_loop()
    coroutine = bokeh.server.session._run_in_executor(lambda *, callback: callback(), callback=threading.get_ident)
    with pytest.raises(StopIteration) as stop:
        coroutine.send(None)
    assert stop.value.value == threading.get_ident()


def test_documents_are_not_initialized_on_threads(application):
    compat.initialize_documents_on_event_loop()
    assert not ApplicationContext(application)._can_initialize_document_in_worker()


def test_origin_pattern_allows_any_port(server):
    compat.allow_websocket_origins(server, ["localhost:*"])
    assert check_allowlist("localhost:1234", list(server._tornado.websocket_origins))
    assert not check_allowlist("127.0.0.1:1234", list(server._tornado.websocket_origins))


def test_missing_tornado_application_raises(server):
    del server._tornado
    with pytest.raises(CompatibilityError, match="_tornado"):
        compat.allow_websocket_origins(server, [])


def test_missing_origin_set_raises(server, monkeypatch):
    monkeypatch.delattr(BokehTornado, "websocket_origins")
    with pytest.raises(CompatibilityError, match="websocket_origins"):
        compat.allow_websocket_origins(server, [])


def test_nagle_algorithm_is_disabled_on_websockets_only(session, document):
    websocket = Mock(spec=WebSocketHandler)
    other_transport = Mock()
    connect_socket(session, websocket)
    connect_socket(session, other_transport)
    compat.disable_nagle_algorithm(document)
    websocket.set_nodelay.assert_called_once_with(True)
    other_transport.set_nodelay.assert_not_called()


def test_missing_socket_raises(session, document):
    del connect_socket(session, Mock())._socket
    with pytest.raises(CompatibilityError, match=r"ServerConnection\._socket"):
        compat.disable_nagle_algorithm(document)


def test_missing_connection_set_raises(session, document):
    del session._subscribed_connections
    with pytest.raises(CompatibilityError, match="_subscribed_connections"):
        compat.disable_nagle_algorithm(document)


def test_missing_server_session_raises(document):
    del document.session_context.session
    with pytest.raises(CompatibilityError, match=r"\.session"):
        compat.disable_nagle_algorithm(document)


def test_periodic_callback_runs_only_while_connected(session, document):
    callback = Mock()
    compat.call_periodically_while_connected(document, callback, period_ms=50)
    registered_callback, period_ms = document.add_periodic_callback.call_args.args
    assert period_ms == 50
    connection = connect_socket(session, Mock())
    registered_callback()
    connection.detach_session()
    registered_callback()
    assert callback.call_count == 1


def test_missing_connection_count_raises(document, monkeypatch):
    monkeypatch.delattr(ServerSession, "connection_count")
    with pytest.raises(CompatibilityError, match="connection_count"):
        compat.call_periodically_while_connected(document, Mock(), period_ms=50)
