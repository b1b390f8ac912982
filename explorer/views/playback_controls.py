"""The buttons, the slider and the status line of the replay."""

import panel as pn
from panel.viewable import Viewable

from explorer.components.label import Label
from explorer.session.downloads import DownloadQueue
from explorer.session.session import Session
from explorer.session.state import Requirement
from explorer.views import layout
from explorer.views.widgets import add_input_handler, create_button, update_widget

CONTROLS_HEIGHT_PX = 38


def create_playback_controls(session: Session, *, step_name: str, first_step_number: int) -> list[Viewable]:
    def toggle_playback() -> None:
        if session.is_playing:
            session.pause()
        else:
            session.play()

    play_button = create_button(session, "Pause", toggle_playback, width=64, color="primary")
    retrain_button = create_button(session, "Train afresh", lambda: session.refit({}, replay=True), visible=False)
    slider = pn.widgets.IntSlider(
        start=0,
        end=1,
        show_value=False,
        tooltips=False,
        **layout.get_control_options(sizing_mode="stretch_width", height=20, margin=(0, 10), align="start"),
    )
    add_input_handler(session, slider, session.seek_step)
    status = Label(sizing_mode="stretch_width", height=16, margin=(1, 6, 0, 6), styles={"min-width": "0"})

    def redraw() -> None:
        retrain_button.visible = session.is_bundled_run
        play_button.label = "Pause" if session.is_playing else "Start"
        update_widget(slider, end=max(session.step_count - 1, 1), value=max(session.step_index, 0))
        status.text = format_status(session, step_name=step_name, first_step_number=first_step_number)

    session.subscribe(
        redraw,
        Session.run,
        Session.step_count,
        Session.job,
        Session.playback,
        Session.activity,
        Session.is_bundled_run,
        DownloadQueue.activity,
        requires=Requirement.NOTHING,
    )
    progress = pn.Column(
        status, slider, sizing_mode="stretch_width", height=CONTROLS_HEIGHT_PX, margin=0, styles={"min-width": "0"}
    )
    return [
        play_button,
        create_button(session, "Step", session.step_forward),
        create_button(session, "Skip to end", session.skip_to_end),
        create_button(session, "Stop", session.stop),
        retrain_button,
        progress,
    ]


def format_status(session: Session, *, step_name: str, first_step_number: int) -> str:
    """The displayed step, followed by the current activity or else, at the last step, the stop reason."""
    if session.run is None:
        return session.activity
    position = f"{step_name.capitalize()} {session.step_index + first_step_number}"
    detail = session.downloads.activity or session.activity
    if session.stop_reason is not None:
        position += f" of {session.step_count - 1 + first_step_number}"
        if session.is_at_end and not detail:
            # `str.capitalize` would change ELBO to lowercase.
            message = session.stop_reason.message
            detail = message[:1].upper() + message[1:]
    return f"{position} · {detail}" if detail else position
