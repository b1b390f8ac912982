"""The state of the replay, its transitions, and its timing."""

from dataclasses import dataclass, replace
from enum import Enum, auto

MAX_STEP_INTERVAL_S = 0.6
MAX_REPLAY_DURATION_S = 15.0
# Drawing every step of a fast fit would leave no time for user input.
SKIP_INTERVAL_S = 0.4


class PlaybackMode(Enum):
    PAUSED = auto()
    PLAYING = auto()
    """Show each step in turn."""
    SKIPPING = auto()
    """Show the latest step."""


@dataclass(frozen=True, kw_only=True)
class Playback:
    mode: PlaybackMode = PlaybackMode.PAUSED
    initial_mode: PlaybackMode = PlaybackMode.PAUSED
    """The mode in which a requested fit starts. The user can change it until the first step arrives."""
    queued_step_count: int = 0
    """Single steps that the user has requested, and that are not shown yet."""

    def select_mode(self, mode: PlaybackMode) -> Playback:
        return Playback(mode=mode, initial_mode=mode)

    def queue_step(self) -> Playback:
        return Playback(queued_step_count=self.queued_step_count + 1)

    def consume_step(self) -> Playback:
        return replace(self, queued_step_count=max(self.queued_step_count - 1, 0))

    def request_fit(self, initial_mode: PlaybackMode) -> Playback:
        return replace(self, initial_mode=initial_mode)

    def start_fit(self) -> Playback:
        return self.select_mode(self.initial_mode)

    def select_next_index(self, *, step_index: int, step_count: int, is_complete: bool, elapsed_s: float) -> int | None:
        """The step to show now, or None to stay. `elapsed_s` is the time since `step_index`, -1 for none, was shown."""
        last_index = step_count - 1
        if step_index >= last_index:
            return None
        is_first = step_index < 0
        if self.mode is PlaybackMode.SKIPPING:
            return last_index if is_complete or is_first or elapsed_s > SKIP_INTERVAL_S else None
        step_interval_s = min(MAX_STEP_INTERVAL_S, MAX_REPLAY_DURATION_S / step_count)
        is_due = self.mode is PlaybackMode.PLAYING and elapsed_s > step_interval_s
        return step_index + 1 if is_due or is_first or self.queued_step_count else None
