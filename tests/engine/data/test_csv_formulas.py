from engine.data.writers.tables import format_csv


def test_text_is_never_written_as_formula():
    assert format_csv({"=name": ["@a", "b,c"], "x": [-1.5, 2.0]}) == "'=name,x\n'@a,-1.5\n\"b,c\",2\n"
