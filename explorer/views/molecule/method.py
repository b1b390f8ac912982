"""The widget that refits the same frames by another method."""

from typing import NamedTuple

from panel.viewable import Viewable

from engine.core.settings import Options
from engine.models.molecule.settings import MoleculeSettings
from engine.models.molecule.trajectory_estimator import TrajectoryEstimator
from engine.models.vae.settings import PRESETS, VaeSettings
from engine.runs.run import Run
from explorer.session.session import Session
from explorer.views.settings import SettingWidgetFactory
from explorer.views.widgets import create_select, update_widget

METHOD_LABEL = "Method"
METHOD_TOOLTIP = "The decoder is a mixture of local models. With global, and as published, it is one Gaussian."


class Method(NamedTuple):
    model_name: str
    preset: str | None
    has_local_decoder: bool


METHODS = {
    "adaptive": Method("adaptive", preset=None, has_local_decoder=True),
    "autoencoder": Method("vae", preset="default", has_local_decoder=True),
    "adaptive, global": Method("adaptive", preset=None, has_local_decoder=False),
    "VAE, global": Method("vae", preset="default", has_local_decoder=False),
    "as published": Method("vae", preset="published", has_local_decoder=False),
}


def create_method_select(session: Session, setting_widgets: SettingWidgetFactory) -> Viewable:
    def refit_with_method(method: Method) -> None:
        session.refit(_create_refit_options(session.require_untrained_run(), method), replay=True)

    def show_method() -> None:
        method = _get_method(session.require_untrained_run())
        # A plugin may register a subclass of either estimator.
        options = METHODS if method in METHODS.values() else METHODS | {method.model_name: method}
        update_widget(select.widget, options=options, value=method)

    select = create_select(session, METHOD_LABEL, refit_with_method, options=METHODS, width=134, tooltip=METHOD_TOOLTIP)
    setting_widgets.labels["model"] = METHOD_LABEL
    setting_widgets.subscribe_to_settings(show_method)
    return select.row


def _get_method(run: Run) -> Method:
    preset = run.settings.preset if isinstance(run.settings, VaeSettings) else None
    # A run file of an earlier release has the global decoder, whatever its settings imply.
    is_local = isinstance(run.estimator, TrajectoryEstimator) and run.estimator.principal_components is not None
    return Method(run.model_name, preset, has_local_decoder=is_local)


def _create_refit_options(run: Run, method: Method) -> Options:
    """Keep the settings that both methods have, except those that either preset sets. None resets the others."""
    current_method = _get_method(run)
    is_same_model = (method.model_name, method.preset) == (current_method.model_name, current_method.preset)
    kept_names = set((run.settings if is_same_model else MoleculeSettings).get_declarations())
    for preset in filter(None, (method.preset, current_method.preset)):
        kept_names -= PRESETS[preset].keys()
    if method.has_local_decoder:
        kept_names -= set(VaeSettings.global_decoder_settings)
    reset_options = dict.fromkeys(run.settings.get_declarations().keys() - kept_names)
    decoder = None if method.has_local_decoder or method.preset == "published" else "global"
    return {**reset_options, "model": method.model_name, "preset": method.preset, "decoder": decoder}
