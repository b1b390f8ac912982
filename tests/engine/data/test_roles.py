import pytest

import engine
from engine.data.options import LoadingOptions
from engine.data.roles import classify_files, suggest_model


def test_classify_files_assigns_roles_in_natural_order(tmp_path):
    paths = [tmp_path / name for name in ("part10.XTC", "part2.xtc", "COLVAR", "start.gro")]
    for path in paths:
        path.write_text("x")
    data_paths, options = classify_files(paths)
    assert data_paths == [tmp_path / "part2.xtc", tmp_path / "part10.XTC"]
    assert options == {"top": tmp_path / "start.gro", "columns": [tmp_path / "COLVAR"]}


@pytest.mark.parametrize(("system", "expected"), [("ala2", "adaptive"), ("water", "liquid")])
def test_suggest_model(system, expected):
    assert suggest_model([engine.example(system)], LoadingOptions()) == expected
