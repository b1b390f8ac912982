import panel as pn


def test_panel_names_are_released_ones(view):
    assert view.panel_names == ["rdf", "potential", "adf", "coefficients", "box"]


def test_automatic_settings_show_resolved_values(view, run):
    assert run.settings.three_body == "auto"
    assert run.settings.ard is None
    values = {select.css_classes[0]: select.value for select in view.create_controls().select(pn.widgets.Select)}
    assert values == {"frames": 20, "basis": "splines", "ard": False, "three-body": "learned", "band": 0.9}
