"""Patches to the Bokeh server, which make updates between the server and a browser fast and lossless."""

from collections.abc import Callable, Iterable
from functools import cached_property

import bokeh.server.session
from bokeh.document import Document
from bokeh.model import Model
from bokeh.server.contexts import ApplicationContext
from bokeh.server.server import Server
from bokeh.server.session import ServerSession
from tornado.websocket import WebSocketHandler

from explorer.compat.checks import CompatibilityError, require_attributes


def apply_server_patches() -> None:
    """Call this before the first session is created. Further calls change nothing."""
    cache_model_references()
    run_callbacks_on_event_loop()
    initialize_documents_on_event_loop()


def cache_model_references() -> None:
    """For each message, Bokeh creates a new reference to every model in the document: a fifth of the server's work."""
    descriptor = vars(Model).get("ref")
    if isinstance(descriptor, cached_property):
        return
    if not isinstance(descriptor, property) or descriptor.fget is None:
        raise CompatibilityError("bokeh", "Model.ref property")
    cached_descriptor = cached_property(descriptor.fget)
    cached_descriptor.__set_name__(Model, "ref")
    Model.ref = cached_descriptor


def run_callbacks_on_event_loop() -> None:
    """Bokeh runs callbacks on threads. Panel then releases a batch late, and drops input that arrives meanwhile."""
    require_attributes("bokeh", bokeh.server.session, "_run_in_executor")
    bokeh.server.session._run_in_executor = _call_directly


def initialize_documents_on_event_loop() -> None:
    """Bokeh builds documents on threads, but HoloViews' options are global state that all sessions use."""
    require_attributes("bokeh", ApplicationContext, "_can_initialize_document_in_worker")
    ApplicationContext._can_initialize_document_in_worker = lambda context: False


def allow_websocket_origins(server: Server, origins: Iterable[str]) -> None:
    """Bokeh matches the pattern NAME:*, but does not accept it as an argument of the server."""
    require_attributes("bokeh", server, "_tornado")
    require_attributes("bokeh", server._tornado, "websocket_origins")
    server._tornado.websocket_origins.update(origins)


def disable_nagle_algorithm(document: Document) -> None:
    """Call this once the browser has connected.

    An update is several small writes, and TCP would delay all but the first until that one is acknowledged.
    """
    session = _get_server_session(document)
    require_attributes("bokeh", session, "_subscribed_connections")
    for connection in session._subscribed_connections:
        require_attributes("bokeh", connection, "_socket")
        if isinstance(connection._socket, WebSocketHandler):
            connection._socket.set_nodelay(True)


def call_periodically_while_connected(document: Document, callback: Callable[[], None], period_ms: int) -> None:
    """A closed tab's session lasts some seconds more, in which `callback` would take time from other sessions."""
    session = _get_server_session(document)
    require_attributes("bokeh", session, "connection_count")

    def call_if_connected() -> None:
        if session.connection_count:
            callback()

    # Panel's periodic callbacks report a busy state, which costs more than an idle call.
    document.add_periodic_callback(call_if_connected, period_ms)


def _get_server_session(document: Document) -> ServerSession:
    require_attributes("bokeh", document.session_context, "session")
    return document.session_context.session


async def _call_directly[**Parameters, Result](
    callback: Callable[Parameters, Result], /, *args: Parameters.args, **kwargs: Parameters.kwargs
) -> Result:
    return callback(*args, **kwargs)
