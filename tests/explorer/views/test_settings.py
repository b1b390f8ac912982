from dataclasses import dataclass
from types import SimpleNamespace

import panel as pn
import pytest

from engine.core.settings import ModelSettings, declare_setting
from explorer.session.session import Session
from explorer.views.settings import SettingWidgetFactory
from tests.support.headless_view import register_temporary_model
from tests.support.plugin.gaussian import GaussianEstimator


@dataclass(frozen=True, kw_only=True)
class ExampleSettings(ModelSettings):
    three_body: str = declare_setting("auto", "See `cutoff` <here>.", label="Three-body", choices=("auto", "on", "off"))
    ard: bool = declare_setting(True, "Prune terms.", label="ARD")
    cutoff: float | None = declare_setting(None, "The cutoff.", unit="nm", bounds=(0, 2))
    particles: int = declare_setting(2_000, "The number of particles.")
    property: str | None = declare_setting(None, "The measured property.", choices=("viscosity",))


class RecordingSession(Session):
    def __init__(self):
        super().__init__()
        self.refits = []

    def refit(self, options, *, replay=False):
        self.refits.append(options)

    def show_settings(self, *, frame_count=20, available_frame_count=1_000, cutoff=1.25, **options):
        data = SimpleNamespace(frame_count=frame_count, available_frame_count=available_frame_count)
        self.untrained_run = SimpleNamespace(settings=ExampleSettings(cutoff=cutoff, **options), data=data)


@pytest.fixture
def session(monkeypatch):
    register_temporary_model(monkeypatch, "example", GaussianEstimator, ExampleSettings)
    session = RecordingSession()
    session.model_name = "example"
    session.show_settings()
    yield session
    session.close()


@pytest.fixture
def factory(session):
    return SettingWidgetFactory(session)


def get_widget(row):
    (widget,) = row.select(pn.widgets.Widget)
    return widget


def test_select_offers_declared_choices(factory):
    assert list(get_widget(factory.create_select("three_body")).options) == ["auto", "on", "off"]


def test_boolean_select_offers_on_and_off(factory):
    assert get_widget(factory.create_select("ard")).options == {"on": True, "off": False}


def test_number_select_has_unit_presets_within_bounds_and_current_value(factory):
    widget = get_widget(factory.create_select("cutoff", (1.0, 2.0, 3.0)))
    assert widget.options == {"1 nm": 1.0, "2 nm": 2.0, "1.25 nm": 1.25}
    assert widget.value == 1.25


def test_integers_have_thousands_separator(factory):
    assert list(get_widget(factory.create_select("particles", (500, 2_000))).options) == ["500", "2,000"]


def test_label_and_tooltip_derive_from_declaration(factory):
    (label,) = factory.create_select("three_body").select(pn.pane.HTML)
    assert '<span title="See Cutoff &lt;here&gt;.">Three-body</span>' in label.object
    assert factory.labels == {"three_body": "Three-body"}


def test_resolved_value_replaces_automatic_choice(factory):
    widget = get_widget(factory.create_select("three_body", get_resolved_value=lambda: "off"))
    assert list(widget.options) == ["on", "off"]
    assert widget.value == "off"


def test_select_of_inapplicable_number_is_hidden(factory, session):
    row = factory.create_select("cutoff", (1.0,))
    assert row.visible
    session.show_settings(cutoff=None)
    assert not row.visible


def test_unset_choice_can_be_selected(factory):
    row = factory.create_select("property")
    assert row.visible
    assert get_widget(row).options == {"viscosity": "viscosity", "none": None}


def test_user_input_refits(factory, session):
    get_widget(factory.create_select("ard")).value = False
    assert session.refits == [{"ard": False}]


def test_new_settings_are_shown_without_refit(factory, session):
    widget = get_widget(factory.create_select("ard"))
    session.show_settings(ard=False)
    assert widget.value is False
    assert session.refits == []


def test_failed_refit_restores_value(factory, session):
    widget = get_widget(factory.create_select("three_body"))
    widget.value = "on"
    session.error = "The fit failed."
    assert widget.value == "auto"


@pytest.mark.parametrize(
    ("frame_count", "available_frame_count", "expected_options"),
    [
        (20, 5_000, ["10", "20", "50", "1,000"]),
        (20, 70, ["10", "20", "50", "70"]),
        (3_000, 3_000, ["10", "50", "1,000", "3,000"]),
    ],
)
def test_frame_counts_are_limited_by_input(factory, session, frame_count, available_frame_count, expected_options):
    session.show_settings(frame_count=frame_count, available_frame_count=available_frame_count)
    widget = get_widget(factory.create_frame_count_select((10, 50, 1_000)))
    assert list(widget.options) == expected_options
    assert widget.value == frame_count


@pytest.mark.parametrize(("text", "expected_value"), [("1,5", 1.5), (" ", None)])
def test_number_field_parses_text(factory, session, text, expected_value):
    get_widget(factory.create_number_field("cutoff")).value = text
    assert session.refits == [{"cutoff": expected_value}]


def test_invalid_number_is_reported_and_reverted(factory, session):
    field = get_widget(factory.create_number_field("cutoff"))
    field.value = "large"
    assert session.error == "`cutoff` must be a number, not 'large'."
    assert field.value == "1.25"


def test_level_select_shows_any_level(factory, session):
    widget = get_widget(factory.create_level_select())
    session.level = 0.683
    assert widget.options["68.3%"] == widget.value == 0.683
