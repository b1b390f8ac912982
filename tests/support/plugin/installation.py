"""Making the plugin visible to subprocesses, as `pip install` would."""

import os
from pathlib import Path

REPOSITORY_ROOT = Path(__file__).parents[3]


def install_plugin(directory, monkeypatch):
    metadata_directory = directory / "example_plugin-1.0.dist-info"
    metadata_directory.mkdir()
    (metadata_directory / "METADATA").write_text("Name: example-plugin\nVersion: 1.0\n")
    entry_points = "[grainscope.plugins]\nexample = tests.support.plugin.entry_point\n"
    (metadata_directory / "entry_points.txt").write_text(entry_points)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(directory), str(REPOSITORY_ROOT)]))
