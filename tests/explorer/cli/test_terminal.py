import pytest

from explorer.cli import terminal


def test_summary_is_aligned_and_omits_empty_entries(capsys):
    summary = {"log_evidence": 1.23456789, "files": ["a", "b"], "notes": [], "settings": {"seed": 0, "epochs": None}}
    terminal.print_summary(summary, str)
    expected = ["log evidence  1.23457", "files         a, b", "settings", "  seed    0"]
    assert capsys.readouterr().out.splitlines() == expected


def test_summary_replaces_control_characters(capsys):
    terminal.print_summary({"a\x1b": "b\x1b[2J"}, str)
    assert capsys.readouterr().out == "a?  b?[2J\n"


def test_error_is_one_line_without_control_characters(capsys):
    with pytest.raises(SystemExit, match="2"):
        terminal.exit_with_error("first\nsecond\x1b")
    assert capsys.readouterr().err == "Error: first?second?\n"


def test_interruption_after_saving_prints_how_to_resume(tmp_path, capsys):
    with pytest.raises(SystemExit, match="130"), terminal.handle_interruption(tmp_path / "fit.grain"):
        (tmp_path / "fit.grain").write_text("saved")
        raise KeyboardInterrupt
    assert "To resume: grainscope learn" in capsys.readouterr().err


def test_interruption_without_saving_prints_nothing(tmp_path, capsys):
    (tmp_path / "fit.grain").write_text("existing")
    with pytest.raises(SystemExit, match="130"), terminal.handle_interruption(tmp_path / "fit.grain"):
        raise KeyboardInterrupt
    assert capsys.readouterr().err == ""
