from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import dqkit
from dqkit.frames import ROW
from dqkit.io import open_source, to_pandas

TYPED = pl.DataFrame(
    {
        "text": ["a", None],
        "^long$": [2**62 + 1, None],
        "*": [1, 2],
        "float": [0.1, None],
        "yes": [True, None],
        "price": [Decimal("12345678901234567890.10"), None],
        "day": [date(1, 1, 1), None],
        "moment": [datetime(2024, 3, 1, 9, tzinfo=UTC), None],
        "list": [[2**62 + 1, None], None],
    }
)


def test_types_survive_the_way_out_and_back():
    frame = to_pandas(TYPED)
    assert [str(frame[name].dtype) for name in ["text", "^long$", "*"]] == ["str", "Int64", "int64"]
    back = open_source(frame).collect().drop(ROW)
    assert (back.schema, back.rows()) == (TYPED.schema, TYPED.rows())


def test_a_result_can_be_edited_without_touching_its_origin():
    frame, before = to_pandas(TYPED), TYPED.rows()
    for name in frame.columns[:-1]:
        frame.loc[0, name] = frame.loc[1, name]
    assert (frame["*"].tolist(), TYPED.rows()) == ([2, 2], before)


@pytest.mark.parametrize("table", [TYPED, TYPED.lazy(), TYPED.to_arrow()])
def test_polars_and_arrow(table):
    source = open_source(table)
    assert (source.collect().drop(ROW).rows(), source.index) == (TYPED.rows(), None)
    assert open_source(source) is source


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (pd.Series([1, "a", 2.5, np.nan, pd.NaT]), ["1", "a", "2.5", None, None]),
        (pd.Series([2**60 + 1, 0.5], dtype=object), [str(2**60 + 1), "0.5"]),
        (pd.Series([True, 2]), ["True", "2"]),
        (pd.Series([10**30, None]), [str(10**30), None]),
        (pd.Series([1, None], dtype=object), [1, None]),
        (
            pd.Series([date(2024, 3, 1), datetime(2024, 3, 1, 9)]),
            ["2024-03-01", "2024-03-01 09:00:00"],
        ),
        (pd.Series([{"a": 1}, {"b": 2}]), ['{"a": 1}', '{"b": 2}']),
        (pd.Series([Decimal("1.5"), Decimal("NaN")]), [Decimal("1.5"), None]),
        (pd.Series([1.5, np.nan]), [1.5, None]),
        (pd.Series(["a", None], dtype="category"), ["a", None]),
        (pd.Series([3, None], dtype="category"), [3, None]),
        (pd.Series(["a\ud83d", None], dtype=object), ["a\\ud83d", None]),
        (pd.Series(pd.PeriodIndex(["2024-03", None], freq="M")), ["2024-03", None]),
        (pd.Series([None, None]), [None, None]),
        (pl.Series([1.5, float("nan")]), [1.5, None]),
    ],
)
def test_awkward_columns(values, expected):
    assert open_source(values).collect()["value"].to_list() == expected


def test_labels_and_index():
    frame = pd.DataFrame([[1, 2, 3, 4]], columns=[0, "a", "a", ("b", "c")], index=["first"])
    before = frame.copy()
    read = dqkit.read(frame)
    assert (list(read.columns), list(read.index)) == (["0", "a", "a_2", "b c"], ["first"])
    pd.testing.assert_frame_equal(frame, before)


def test_later_edits_do_not_reach_the_source():
    frame = pd.DataFrame({"n": [1, 2]})
    source = open_source(frame)
    frame.loc[0, "n"] = 9
    assert source.collect()["n"].to_list() == [1, 2]


def test_arrow_with_repeated_names():
    assert open_source(pa.table([[1], [2]], names=["a", "a"])).schema.names() == ["a", "a_2"]
