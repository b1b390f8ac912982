import pytest

from engine.models.molecule.sample_check import Comparison, SampleCheck
from engine.runs.html_summary import format_html_summary
from engine.runs.sample_check_text import describe_sample_check

CHECK = SampleCheck(
    held_out_frame_count=250,
    comparisons={
        "hydrogen_bonds": Comparison(0.41, 0.14, is_passed=False),
        "contacts": Comparison(0.0, 0.0, is_passed=True),
        "dihedrals": Comparison(0.16, 0.18, is_passed=True),
    },
    hydrogen_bond_counts={"samples": 3.12, "training_frames": 5.57, "held_out_frames": 5.5},
)


def test_each_present_property_has_one_line():
    assert describe_sample_check({"frames": 1000, "sample_check": CHECK.summarize()}) == {
        "frames": 1000,
        "sample_check": {
            "result": "samples differ from 250 held-out frames",
            "hydrogen_bonds": "FAILED: error 0.41 (training frames 0.14); 3.1 per structure (held-out frames 5.5)",
            "dihedrals": "passed: error 0.16 (training frames 0.18)",
        },
    }


def test_none_is_described_as_too_few_frames():
    assert describe_sample_check({"sample_check": None}) == {"sample_check": "too few frames to hold any out"}


@pytest.mark.parametrize("summary", [{"frames": 5}, {"sample_check": 3}])
def test_summary_without_check_is_unchanged(summary):
    assert describe_sample_check(summary) == summary


def test_malformed_property_is_omitted():
    check = CHECK.summarize() | {"dihedrals": {"passed": True, "sample_error": "low"}}
    assert list(describe_sample_check({"sample_check": check})["sample_check"]) == ["result", "hydrogen_bonds"]


def test_html_summary_has_one_line_per_property():
    html = format_html_summary({"sample_check": CHECK.summarize()})
    assert "250 held-out frames<br>hydrogen bonds FAILED: error 0.41" in html
    assert "<br>dihedrals passed: error 0.16 (training frames 0.18)" in html
