"""The explorer in a Jupyter notebook."""

import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import mdtraj as md
import panel as pn
from panel.viewable import Viewable

from engine.core.errors import InputError, require_choice
from engine.core.settings import Options
from engine.core.types import Array
from engine.data.roles import is_run_file
from engine.runs.run import Run
from explorer.app.cell_output import CellOutput
from explorer.app.page import TICK_INTERVAL_MS, ExplorerPage
from explorer.compat.panel_notebook import suspend_comm_updates
from explorer.session.examples import EXAMPLES, create_example_request
from explorer.session.playback import PlaybackMode
from explorer.session.selection import Selection
from explorer.session.session import Session
from explorer.workers.request import FitRequest

if TYPE_CHECKING:
    from engine.data.sources import Sources
    from engine.data.spins import SpinSource
    from engine.data.tables.reader import TableSource

PAGE_HEIGHT_PX = 860
MIN_PAGE_WIDTH_PX = 1150
MIN_FOCUSED_WIDTH_PX = 1050


def explore(
    data: Sources | SpinSource | TableSource | Run = "ala2",
    *,
    reference: Sources | SpinSource | None = None,
    **options: object,
) -> NotebookExplorer:
    """Start a fit in a background process, and return an explorer that displays it in a notebook.

    Parameters
    ----------
    data : str, path, mdtraj.Trajectory, MDAnalysis object, numpy.ndarray or Run
        What `engine.fit` takes, a run or its file, or the name of an example such as ``"ala2"``.
    reference : path, mdtraj.Trajectory, MDAnalysis object or numpy.ndarray, optional
        Independent frames of the same system, to plot beside the prediction. An example has its own.
    **options
        The keywords of `engine.fit`, including `model`. They do not apply to a run.

    Returns
    -------
    NotebookExplorer
        As the last expression of a cell, it displays the whole page.

    Examples
    --------
    >>> explorer = explore("trajectory.xtc", top="structure.pdb")
    >>> explorer
    """
    request = _create_request(data, reference, options)
    session = Session()
    session.start_fit(request, PlaybackMode.SKIPPING if request.data is None else PlaybackMode.PLAYING)
    pn.extension(inline=True)
    return NotebookExplorer(session)


class NotebookExplorer(ExplorerPage):
    """The result of `explore`. All its displays share one fit and one selection.

    Training runs in its own process, and the displays follow it whenever the kernel is idle. A member that needs a
    result blocks until the first step has arrived, and raises `InputError` if the fit fails.
    """

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._cell_outputs: list[CellOutput] = []
        self._lock = threading.RLock()
        session.batch_context = self._batch_updates
        session.has_path_access = True
        self._timer = pn.state.add_periodic_callback(self.tick, TICK_INTERVAL_MS)

    @property
    def panels(self) -> list[str]:
        """The names that `panel` accepts. `show` accepts all but ``"controls"`` and ``"tools"``."""
        return ["controls", "tools", *self._list_card_names()]

    def panel(self, name: str, height: int = 380, width: int = 480) -> Viewable:
        """Display one panel by itself.

        Parameters
        ----------
        name : str
            One of `panels`.
        height : int
            In pixels.
        width : int
            In pixels. The controls and the tools ignore both, and take the width of the cell.

        Returns
        -------
        panel.viewable.Viewable
            A new display, which is linked to all others.
        """
        require_choice("panel", name, self.panels)
        toolbar_factories = {"controls": self.view.create_controls, "tools": self.view.create_toolbar}
        sizing: dict[str, object]
        if name in toolbar_factories:
            content = toolbar_factories[name]()
            sizing = {"sizing_mode": "stretch_width"}
        else:
            content = self.view.create_panel(name)
            sizing = {"height": height, "width": width}
        return self._create_output(content, self.view.gestures.create_listener(), *self._create_overlays(), **sizing)

    def show(self, *names: str, height: int = 460) -> Viewable:
        """Display the controls above some panels.

        Parameters
        ----------
        *names : str
            The first panel is on the left, and the others are stacked on the right.
        height : int
            In pixels.

        Returns
        -------
        panel.viewable.Viewable
            A new display, which is linked to all others.
        """
        card_names = self._list_card_names()
        for name in names:
            require_choice("panel", name, card_names)
        content = self.view.create_focused_layout(names)
        self._load_all_panels()
        return self._create_output(
            content,
            *self._create_overlays(),
            sizing_mode="stretch_width",
            height=height,
            min_width=MIN_FOCUSED_WIDTH_PX,
        )

    def pause(self) -> None:
        """Pause the replay. Training continues."""
        with self._batch_updates():
            self.session.pause()

    def skip(self) -> None:
        """Skip the replay, and show the latest step as training proceeds."""
        with self._batch_updates():
            self.session.skip_to_end()

    @property
    def run(self) -> Run:
        """The run, up to the displayed step."""
        return self._wait_for_run()

    @property
    def point(self) -> Array:
        """The picked latent point, of shape (dimensions,). Until one is picked, the most probable training point."""
        return self._get_selection().decoded.point

    @property
    def structure(self) -> md.Trajectory:
        """The displayed structure at `point`."""
        return self._get_selection().run.decode(self.point)

    @property
    def selected(self) -> Array:
        """The frames that the lasso has selected, as zero-based indices into the input."""
        selection = self._get_selection()
        return selection.dataset.frame_indices[selection.frames.indices]

    @property
    def selected_frames(self) -> md.Trajectory:
        """The frames that the lasso has selected."""
        selection = self._get_selection()
        return selection.dataset.frames[selection.frames.indices]

    @property
    def path(self) -> Array | None:
        """The latent points along the path, of shape (points, dimensions). None with fewer than two waypoints."""
        return self._get_selection().path.points

    def wait(self) -> Run:
        """Skip the replay, and block until training has ended.

        Returns
        -------
        Run
            The whole fit.

        Raises
        ------
        InputError
            If the fit fails.
        """
        self._wait_for_run()
        while not self.session.is_at_end:
            self.skip()
            self._poll_session()
        return self.run

    def close(self) -> None:
        """End the background process. The displays keep their last state."""
        self._timer.stop()
        self.session.close()

    def _repr_mimebundle_(
        self, include: Collection[str] | None = None, exclude: Collection[str] | None = None
    ) -> object:
        page_layout = self.create_layout(
            sizing_mode="stretch_width", height=PAGE_HEIGHT_PX, min_width=MIN_PAGE_WIDTH_PX
        )
        # Ticks load the panels only while the kernel is idle, but a result must be complete even if it stays busy.
        if self.session.run is not None:
            self._load_all_panels()
        output = self._create_output(page_layout.root, sizing_mode="stretch_width", margin=0)
        return output._repr_mimebundle_(include, exclude)

    def _list_card_names(self) -> list[str]:
        # The panels of the generic view depend on the data.
        if not self.view.panel_names:
            self._wait_for_run()
        return self.view.panel_names

    def _load_all_panels(self) -> None:
        # Some may belong to an earlier display, which the browser has yet to render.
        with self._batch_updates():
            self.view.loader.load_all()

    def _wait_for_run(self) -> Run:
        while self.session.run is None:
            self._poll_session()
        return self.session.run

    def _get_selection(self) -> Selection:
        self._wait_for_run()
        if not isinstance(self.view.state, Selection):
            raise InputError(f"The {self.session.model_name} model has no latent plane to pick from.")
        return self.view.state

    def _poll_session(self) -> None:
        """Stand in for the timer, which cannot fire while a cell is running."""
        session = self.session
        time.sleep(TICK_INTERVAL_MS / 1000)
        session.tick()
        if session.error and not session.activity and not session.is_at_end:
            raise InputError(session.error)

    def _create_output(self, *children: Viewable, **sizing: object) -> CellOutput:
        output = CellOutput(*children, **sizing)
        self._cell_outputs.append(output)
        return output

    @contextmanager
    def _batch_updates(self) -> Iterator[None]:
        # Jupyter may handle a widget's message on another thread than the timer's.
        with self._lock:
            with suspend_comm_updates():
                yield
            for output in self._cell_outputs:
                output.send_changes()


def _create_request(data: object, reference: object, options: Options) -> FitRequest:
    if isinstance(data, str) and data in EXAMPLES:
        return create_example_request(data, options)
    if isinstance(data, Run) or (isinstance(data, str | PathLike) and is_run_file(Path(data))):
        return FitRequest(saved_run=data, reference=reference)
    return FitRequest(data=data, options=options, reference=reference)
