"""Nothing is lost, and runs repeat, whatever the steps and however the table is cut."""

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dqkit
from dqkit.engine import shelf
from dqkit.engine.stepper import Stepper
from dqkit.frames import as_text
from dqkit.io import memory, open_source
from tests.helpers import run


def editing_steps(a, b):
    both = [a, b]
    return [
        {"trim": {}},
        {"case": {"column": a, "to": "title"}},
        {"strip": both},
        {"fold": both},
        {"mojibake": both},
        {"replace": {"column": b, "regex": "[0-9]", "with": "x$0"}},
        {"prepend": {"column": a, "text": "1"}, "where": f'"{b}" IS NULL'},
        {"pad": {"column": b, "width": 3}},
        {"map": {"columns": both, "values": {"x": "1", "1": ""}}},
        {"words": {"columns": both, "values": {"x": "y z"}}},
        {"missing": {"tokens": ["N/A", "2"]}},
        {"fill": {"columns": both, "value": 0}},
        {"fill": {"column": a, "from": b}},
        {"fill_frequent": {"column": a, "by": b}},
        {"fill_down": both},
        {"set": {"column": b, "value": "x"}, "where": f'"{a}" > 1'},
        {"number": {"column": a, "on_fail": "flag"}},
        {"cast": {"column": a, "to": "integer", "on_fail": "blank"}},
        {"cast": {"column": b, "to": "decimal", "scale": 1}},
        {"date": {"column": b, "from": ["%d/%m/%Y", "%m/%d/%Y"], "on_fail": "flag"}},
        {"pattern": {"column": a, "mask": "9", "repairs": [{"regex": "[^1]"}]}},
        {"derive": {"into": a, "value": f'"{b}" * 2'}},
        {"require": a},
        {"allowed": {"column": b, "values": ["x", "1"], "on_fail": "blank"}},
        {"range": {"column": a, "max": 1, "on_fail": "flag"}},
        {"length": {"column": a, "max": 4}},
        {"check": {"condition": f'"{a}" IS NULL OR "{b}" IS NULL'}},
        {"unique": {"column": a, "keep": "most_complete"}},
        {"unique": {"on_fail": "flag"}, "where": f'"{a}" IS NOT NULL'},
        {"drop_rows": {}, "where": f"\"{b}\" LIKE 'x%'"},
        {"sort": both},
    ]


def reshaping_steps(a, b):
    return [
        {"split_rows": {"column": a, "separator": " "}},
        {"split_rows": {"column": b, "separator": "/"}, "where": f'"{a}" IS NOT NULL'},
        {"mask": {"column": a, "into": "m"}},
        {"copy": {"column": a, "into": "c"}},
        {"split": {"column": a, "separator": " ", "into": ["s", "t"]}},
        {"merge": {"columns": [a, b], "into": "j"}},
        {"extract": {"column": b, "regex": "[0-9]", "into": "e"}},
        {"reorder": b},
    ]


def last_steps(a, b):
    return [
        {"unpivot": {"columns": [a, b], "names": "n", "values": "v", "drop_missing": True}},
        {"pivot": {"names": a, "values": b, "into": ["x", "1"]}},
        {"rename": {"columns": {a: b, b: a}}},
        {"drop": a},
    ]


VALUES = [None, "1", "2", "x", " x  é", "N/A", "1,5", "03/04/2020", "04/25/2020", "CafÃ©"]
TABLES = st.lists(st.tuples(*[st.sampled_from(VALUES)] * 2), max_size=12).map(
    lambda rows: pl.DataFrame(rows, {"a": pl.String, "b": pl.String}, orient="row")
)
EDITS = st.lists(st.sampled_from(editing_steps("a", "b")), max_size=6)
ANY_STEPS = st.tuples(
    st.lists(st.sampled_from(editing_steps("a", "b") + reshaping_steps("a", "b")), max_size=6),
    st.lists(st.sampled_from(last_steps("a", "b")), max_size=1),
    st.lists(st.sampled_from([{"unique": {}}, {"trim": {}}]), max_size=1),
).map(lambda parts: [step for part in parts for step in part])


def tables_of(finished):
    names = ("clean", "rejected", "changes", "flags", "lineage")
    return {name: getattr(finished, name).collect().rows() for name in names}


@given(TABLES, ANY_STEPS)
def test_every_row_is_accounted_for(source, steps):
    result = run(source, *steps)
    summary = result.summary
    assert {*result.lineage.row, *result.rejected._row} == set(range(1, source.height + 1))
    assert set(result.lineage.clean_row) == set(range(1, len(result.clean) + 1))
    made = summary["rows_in"] + summary["rows_added"] - summary["rows_folded"]
    assert made == len(result.clean) + len(result.rejected)
    assert (summary["rows_clean"], summary["rows_rejected"]) == (
        len(result.clean),
        len(result.rejected),
    )
    for row, *values in result.run.rejected.select("_row", "a", "b").collect().rows():
        assert tuple(values) == source.row(row - 1)


@given(TABLES, EDITS)
def test_undoing_the_changes_gives_back_the_input(source, steps):
    result = run(source, *steps)
    clean = pl.DataFrame([as_text(column) for column in result.run.clean.collect()])
    rows = dict(zip(result.lineage.row, clean.to_dicts(), strict=True))
    assert sorted([*rows, *result.rejected._row]) == list(range(1, source.height + 1))
    changes = result.run.changes.collect()
    for change in reversed(changes.to_dicts()):
        if change["row"] in rows:
            assert rows[change["row"]][change["column"]] == change["new"] != change["old"]
            rows[change["row"]][change["column"]] = change["old"]
    assert all(values == source.row(row - 1, named=True) for row, values in rows.items())
    assert result.summary["cells_changed"] == changes.select("row", "column").n_unique()


@given(TABLES, ANY_STEPS)
def test_small_batches_on_disk_and_the_workbench_give_the_same(source, steps):
    whole = run(source, *steps).run
    stepped = Stepper(open_source(source)).run(dqkit.Rules.of(steps))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(memory, "BATCH_ROWS", 2)
        patch.setattr(shelf, "TABLE_BYTES", 1)
        patch.setattr(shelf, "LEDGER_BYTES", 1)
        spilled = run(source, *steps).run
    assert tables_of(whole) == tables_of(spilled) == tables_of(stepped)
    assert whole.summary == spilled.summary == stepped.summary


@pytest.mark.parametrize(
    "names", [("*", "^a.*$"), ("^.*$", "*"), ("_row", "row"), ("len", "place")]
)
def test_no_name_of_a_column_is_special(names):
    source = pl.DataFrame({"a": VALUES * 2, "b": VALUES[::-1] + VALUES})
    odd = pl.DataFrame(dict(zip(names, source.get_columns(), strict=True)))
    for family in (editing_steps, reshaping_steps, last_steps):
        for plain, step in zip(family("a", "b"), family(*names), strict=True):
            expected, found = run(source, plain).run, run(odd, step).run
            cells = (
                each.clean.drop("n", strict=False).collect().rows() for each in (found, expected)
            )
            assert next(cells) == next(cells), step
            assert found.rejected.collect().height == expected.rejected.collect().height


def test_a_pandas_frame_keeps_its_index_and_is_not_changed():
    frame = pl.DataFrame({"a": [" x", None, "y"]}).to_pandas().set_axis(["p", "q", "r"])
    before = frame.copy(deep=True)
    result = run(
        frame, {"trim": {}}, {"require": "a"}, {"sort": {"column": "a", "descending": ["a"]}}
    )
    assert result.clean.a.to_dict() == {"r": "y", "p": "x"}
    assert list(result.rejected.index) == ["q"]
    assert frame.equals(before)


def test_explain_tells_a_row_s_story():
    result = run(pl.DataFrame({"a": [" x", "x"]}), {"trim": {}}, {"unique": "a"})
    assert result.explain(1).event.tolist() == ["changed", "kept"]
    assert result.explain(2).reason.tolist() == ["a is a repeat (row 1)"]
    with pytest.raises(dqkit.DqkitError, match="no row 3"):
        result.explain(3)
