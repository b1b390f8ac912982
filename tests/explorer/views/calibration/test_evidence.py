def test_probabilities_are_shown_only_at_last_stage(view, run):
    (pane,) = view.create_card("evidence").content
    probability_cell = f"<td>{run.model.probabilities['pooled']:.2g}<tr>"
    assert probability_cell in pane.object
    assert "other data" in pane.object
    view.session.seek_step(len(run.history) - 2)
    assert pane.object.count("<td><tr>") == 2
    assert "<td>hierarchical<td>…" in pane.object
