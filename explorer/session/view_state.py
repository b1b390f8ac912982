"""The base class of what a user has selected in a view."""

from explorer.session.session import Session


class ViewState:
    """A subclass declares `Published` attributes. A view creates it before its panels, so it is updated first."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.dispatcher = session.dispatcher

    @property
    def link_point(self) -> tuple[float, ...]:
        """What the user has clicked, as the `point` of a link."""
        return ()

    def restore_point(self, point: tuple[float, ...]) -> None:
        """Select a value of `link_point`. It comes from a link, so it may have any non-zero length."""
