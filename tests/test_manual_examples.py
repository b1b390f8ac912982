import re
from pathlib import Path

import pytest

REPOSITORY_ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("page", ["README.md", "docs/calibration.md", "docs/learning.md", "docs/python.md"])
def test_python_blocks_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for block in re.findall(r"(?s)```python\n(.*?)```", (REPOSITORY_ROOT / page).read_text(encoding="utf-8")):
        exec(block, namespace)
    assert namespace["run"].history
