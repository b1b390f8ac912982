import numpy as np

from explorer.components import theme

SCALE = theme.ColorScale(("#000000", "#ffffff"), (-1, 3), "kT")


def test_values_beyond_limits_get_end_colors():
    assert SCALE.map_to_colors(np.array([-9, -1, 3, 9])) == ["#000000", "#000000", "#ffffff", "#ffffff"]


def test_nan_is_gray():
    assert SCALE.map_to_colors(np.array([np.nan])) == [theme.DATA_COLOR]


def test_legend_shows_limits_and_unit():
    html = SCALE.format_legend_html()
    assert html.startswith("-1<i")
    assert html.endswith("</i>3 kT")


def test_group_color_is_independent_of_excluded_groups():
    all_labels = np.array(["c", "a", "b", "a"])
    assert theme.get_group_colors(all_labels, ["c"]) == theme.get_group_colors(all_labels, ["a", "b", "c"])[2:]
