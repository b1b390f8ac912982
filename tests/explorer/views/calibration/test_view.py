import panel as pn

from tests.support.calibration import calibrate_krypton
from tests.support.card_data import open_finished_view, record_refits


def get_leave_out_select(view):
    (select,) = [each for each in view.create_controls().select(pn.widgets.Select) if "leave-out" in each.css_classes]
    return select


def test_panel_names_are_released_ones(view):
    expected = ["particles", "plane", "corner", "evidence", "measurements", "residuals", "potential", "priors"]
    assert view.panel_names == expected


def test_selecting_group_refits_without_it(view, monkeypatch):
    refit_options = record_refits(view.session, monkeypatch)
    select = get_leave_out_select(view)
    select.value = select.options["synthetic 2"]
    assert refit_options == [{"leave_out": ("synthetic 2",)}]


def test_several_left_out_groups_are_one_option():
    with open_finished_view(calibrate_krypton(particles=200, leave_out=["synthetic 1", "synthetic 2"])) as view:
        select = get_leave_out_select(view)
        assert select.options["synthetic 1, synthetic 2"] == select.value


def test_table_without_groups_offers_none(custom_model_view):
    assert get_leave_out_select(custom_model_view).options == {"no group": ()}
