"""The public entry point for serving the explorer from a Panel script."""

from panel.viewable import Viewable

from explorer.app.access import print_token_once
from explorer.app.browser_tab import create_tab_layout
from explorer.compat.bokeh import apply_server_patches
from explorer.session.session import Session, create_session


def page(session: Session | None = None) -> Viewable:
    """Build the explorer for one browser tab, in a script that ``panel serve`` runs.

    The first call prints the token that lets a browser open the server's files by their paths.

    Parameters
    ----------
    session : Session, optional
        The state of the tab. By default, a new session, which shows the start page or what the URL links to.
        It is closed with the tab.

    Returns
    -------
    panel.viewable.Viewable
        The whole page.

    Examples
    --------
    >>> from explorer.tab import page
    >>> page().servable(title="Grainscope")
    """
    apply_server_patches()
    print_token_once()
    return create_tab_layout(session or create_session())
