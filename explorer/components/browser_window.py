"""The state of the browser's window: its URL, the access token, the arrow keys and the color theme."""

from collections.abc import Callable
from typing import ClassVar

import param
from panel.custom import JSComponent
from panel.models.esm import DataEvent

from explorer.compat.resources import read_bokeh_script
from explorer.components.resources import STYLESHEET, read_scripts


class BrowserWindow(JSComponent):
    """Its visible part is the button that toggles the theme. It also applies the patches to BokehJS."""

    query = param.String(doc="The query string of the URL, without the question mark.")
    accepts_arrow_keys = param.Boolean(False)
    token = param.String(doc="Set it once the browser has sent a valid token. The browser stores it for later tabs.")

    _esm = read_bokeh_script("bokeh_patches") + read_scripts("dom", "browser_window")
    _stylesheets: ClassVar[list[str]] = [STYLESHEET]

    def __init__(self, *, handle_token: Callable[[object], None], handle_arrow_key: Callable[[int, int], None]) -> None:
        """`handle_token` takes an unverified token. `handle_arrow_key` takes the number of steps in x and in y."""
        super().__init__(width=30, height=28, align="center", margin=(0, 3))
        self._token_handler = handle_token
        self._arrow_key_handler = handle_arrow_key
        self.on_msg(self._dispatch_message)

    def _dispatch_message(self, event: DataEvent) -> None:
        if "token" in event.data:
            self._token_handler(event.data["token"])
        elif self.accepts_arrow_keys:
            self._arrow_key_handler(event.data["stepX"], event.data["stepY"])
