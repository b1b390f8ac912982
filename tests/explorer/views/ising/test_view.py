def test_panel_names_are_released_ones(view):
    expected = ["magnetisation", "correlation", "fidelity", "configurations", "sample", "coefficients", "hits"]
    assert view.panel_names == expected
