import json

from dqkit.report import charts, drawing


def test_the_stored_specs_are_those_of_the_altair_charts():
    stored = {path.stem: json.loads(path.read_text()) for path in drawing.SPECS.glob("*.json")}
    assert stored == charts.specs(), "run `python -m dqkit.report.charts`"


def test_a_stored_spec_draws_what_altair_draws():
    rows = drawing.frequency_rows(
        [("</svg><b>", 3), ("x" * 50 + "a" + "x" * 50, 2), ("x" * 101, 1)]
    )
    drawn = drawing.draw("frequencies", rows)
    assert drawn == drawing.svg(charts.frequencies(rows))
    assert drawn.count('aria-roledescription="bar"') == 3
    assert "<b>" not in drawn
