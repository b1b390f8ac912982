"""The user's waypoints in the latent space, the path through them, and the animation along it."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING

import mdtraj as md
import numpy as np

from engine.core.errors import InputError
from engine.core.types import Array
from explorer.session.dispatcher import Published
from explorer.session.session import Session
from explorer.session.state import Requirement
from explorer.session.view_state import ViewState

if TYPE_CHECKING:
    from explorer.session.selection import Selection

PATH_POINT_COUNT = 80
LAST_POINT_INDEX = PATH_POINT_COUNT - 1
MAX_WAYPOINT_COUNT = 20


class LatentPath(ViewState):
    waypoints: Published[tuple[Array, ...]] = Published(())
    is_minimum_free_energy: Published[bool] = Published(True)
    """Whether the path minimizes the free energy. Otherwise its segments are straight."""
    points: Published[Array | None] = Published(None)
    """Evenly spaced along the path, as (points, dimensions). None until there are two waypoints."""
    point_index: Published[int] = Published(0)
    """The point that the animation shows."""
    is_playing: Published[bool] = Published(False)
    is_decoding: Published[bool] = Published(False)
    """Whether the structure at `point_index` is waiting for the film."""

    def __init__(self, selection: Selection) -> None:
        super().__init__(selection.session)
        self._selection = selection
        self._direction = 1
        self._film: Future[md.Trajectory] | None = None
        # A protein's film takes seconds, for which the event loop must not block.
        self._film_executor = ThreadPoolExecutor(max_workers=1)
        self.session.subscribe(self.clear_waypoints, Session.untrained_run, requires=Requirement.DATA)
        self.session.subscribe(self.update_points, LatentPath.waypoints, LatentPath.is_minimum_free_energy)
        self.session.subscribe(self._advance_animation, Session.ticked, call_now=False)
        self.session.subscribe(self._pause_during_replay, Session.playback, call_now=False)

    def add_waypoint(self, point: Array) -> None:
        if len(self.waypoints) == MAX_WAYPOINT_COUNT:
            raise InputError(f"A path takes at most {MAX_WAYPOINT_COUNT} waypoints. Clear it to start another.")
        self.waypoints = (*self.waypoints, point)

    def clear_waypoints(self) -> None:
        with self.dispatcher.coalesce_updates():
            self.waypoints = ()
            self.points = None
            self.point_index = 0
            self._discard_film()
            self.pause_animation()

    def pause_animation(self) -> None:
        self.is_playing = False
        self.is_decoding = False

    def create_film_decoder(self) -> Callable[[], md.Trajectory]:
        """Return a picklable function that gives one structure for each of `points`."""
        assert self.points is not None
        return partial(self._selection.run.decode, self.points, smooth=True)

    def seek_fraction(self, fraction: float) -> None:
        """Select the point at this fraction of the path's length."""
        self._seek_point(int(np.clip(round(fraction * LAST_POINT_INDEX), 0, LAST_POINT_INDEX)))

    def update_points(self) -> None:
        self._discard_film()
        if len(self.waypoints) > 1:
            self.points = self._selection.latent_space.compute_path(
                np.array(self.waypoints, dtype=float),
                PATH_POINT_COUNT,
                minimize_free_energy=self.is_minimum_free_energy,
            )
        elif self.waypoints:
            # The plotted axes may have changed, which moves a single waypoint too.
            self.dispatcher.publish(LatentPath.points)

    def _seek_point(self, point_index: int) -> None:
        if self.points is None:
            return
        with self.dispatcher.coalesce_updates():
            # Each step of a replay would need its own film.
            if self.session.is_playing:
                self.session.pause()
            self.point_index = point_index
            self._film = self._film or self._film_executor.submit(self.create_film_decoder())
            self.is_decoding = not self._film.done()
            if self.is_decoding:
                return
            if error := self._film.exception():
                self.pause_animation()
                raise error
            self._selection.pick_point(self.points[point_index], self._film.result().xyz[[point_index]])

    def _discard_film(self) -> None:
        if self._film is not None:
            self._film.cancel()
        self._film = None
        self.is_decoding = False

    def _pause_during_replay(self) -> None:
        if self.session.is_playing:
            self.pause_animation()

    def _advance_animation(self) -> None:
        """The direction reverses at each end, so that the structure never jumps."""
        if self.is_decoding:
            self._seek_point(self.point_index)
            return
        if not self.is_playing:
            return
        if self.point_index == 0:
            self._direction = 1
        elif self.point_index == LAST_POINT_INDEX:
            self._direction = -1
        self._seek_point(self.point_index + self._direction)
