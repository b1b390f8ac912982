"""The local web server."""

import asyncio
import gc
import socket
import webbrowser
from collections.abc import Sequence
from pathlib import Path

from tornado.websocket import WebSocketClosedError

from engine.core.errors import InputError
from explorer.app import access
from explorer.session.session import create_session
from explorer.workers.memory import release_memory

DEFAULT_PORT = 5006
ANY_FREE_PORT = 0
# A closed tab's session, and with it its worker, ends within the sum of these.
SESSION_CHECK_INTERVAL_MS = 1_000
UNUSED_SESSION_LIFETIME_MS = 8_000
MEMORY_RELEASE_DELAY_S = 1


def serve_forever(
    run_path: Path | None, address: str, port: int | None, hosts: Sequence[str], open_browser: bool
) -> None:
    """Each tab opens `run_path`, or else the start page. Without `port`, use `DEFAULT_PORT` or any free one."""
    origins = access.list_allowed_origins(address, hosts)
    port = _find_free_port(address, port)
    # The first tab's worker starts on one core while Panel is imported on another. Imported objects are never
    # garbage, so collections meanwhile would only cost time.
    gc.disable()
    prestarted_sessions = [create_session(run_path)]
    import panel as pn

    from explorer.app.browser_tab import create_tab_layout
    from explorer.compat.bokeh import allow_websocket_origins, apply_server_patches

    def release_memory_if_idle() -> None:
        """The objects of tabs that were open at a `gc.freeze` are freed only here, where a pause delays no client."""
        if not server.get_sessions():
            gc.unfreeze()
            release_memory()
            gc.freeze()

    def create_page() -> pn.viewable.Viewable:
        pn.state.on_session_destroyed(
            lambda context: server.io_loop.call_later(MEMORY_RELEASE_DELAY_S, release_memory_if_idle)
        )
        if not prestarted_sessions:
            return create_tab_layout(create_session(run_path))
        first_page = create_tab_layout(prestarted_sessions.pop())
        gc.freeze()
        gc.enable()
        return first_page

    apply_server_patches()
    server = pn.serve(
        create_page,
        address=address,
        port=port,
        title="Grainscope",
        start=False,
        show=False,
        verbose=False,
        check_unused_sessions_milliseconds=SESSION_CHECK_INTERVAL_MS,
        unused_session_lifetime_milliseconds=UNUSED_SESSION_LIFETIME_MS,
    )
    # Only pages from these origins may connect, so that no other web site can control the explorer.
    allow_websocket_origins(server, origins)
    host = "127.0.0.1" if address == "0.0.0.0" else access.format_host(address)
    url = f"http://{host}:{port}/"
    print(f"Grainscope is running at {url}?token={access.get_token()} (Ctrl+C stops it)")
    print("The token lets a browser open files of this machine by their paths. Share the address without it.")
    server.start()
    server.io_loop.asyncio_loop.set_exception_handler(_handle_loop_exception)
    if open_browser:
        server.io_loop.add_callback(webbrowser.open, f"{url}?token={access.create_launch_token()}")
    server.run_until_shutdown()


def _handle_loop_exception(loop: asyncio.AbstractEventLoop, context: dict[str, object]) -> None:
    """A tab that is closed during an update is not an error."""
    if not isinstance(context.get("exception"), WebSocketClosedError):
        loop.default_exception_handler(context)


def _find_free_port(address: str, requested_port: int | None) -> int:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    port = DEFAULT_PORT if requested_port is None else requested_port
    try:
        with socket.create_server((address, port), family=family) as probe:
            return probe.getsockname()[1]
    except OSError as error:
        if requested_port is None:
            return _find_free_port(address, ANY_FREE_PORT)
        raise InputError(f"Cannot listen on {address}, port {port}: {error.strerror}.") from error
