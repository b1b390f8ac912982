import pytest

from tests.support.commands import run_command


@pytest.mark.parametrize("export_format", ["torchscript", "plumed"])
def test_adaptive_model_export_fails_with_reason(run_path, export_format, tmp_path):
    result = run_command("export", run_path, "--format", export_format, "--out", tmp_path / "cv")
    assert result.returncode == 2
    assert "cannot give forces. Fit with --model vae." in result.stderr
