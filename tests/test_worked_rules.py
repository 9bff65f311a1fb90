"""The rule files that ship with dqkit, on real tables."""

import pandas as pd

import dqkit
from tests.helpers import rejected_rows, table


def test_videos_on_the_real_export(root, shared):
    result = dqkit.clean(shared / "data/real/GBvideos.csv", root / "rules/videos.yml")
    assert (len(result.clean), rejected_rows(result)) == (7993, [2397, 2796])
    assert result.clean.date[0] == "20170913"
    assert pd.api.types.is_integer_dtype(result.clean.views)


def test_no_date_that_excel_shortened_comes_out_in_january(root, shared):
    source = shared / "data/real/USvideos_excel_roundtrip.csv"
    result = dqkit.clean(source, root / "rules/videos.yml", {"year": 2018})
    assert set(result.clean.date.str[:6]) == {"201809"}
    assert (result.rejected._rule == "Date is day and month").sum() >= 4396
    assert not result.passed


def test_the_licence_case(root, shared):
    result = dqkit.clean(shared / "cases/licences/input.csv", root / "rules/licences.yml")
    expected = dqkit.read(shared / "cases/licences/expected.csv")
    pd.testing.assert_frame_equal(result.clean[["id", "nie"]], expected)
    valid = {step["rule"]: step["rows_out"] for step in result.summary["steps"]}
    assert (valid["Valid number"], valid["No repeats"]) == (287, 265)


def test_bare_digits_get_letters_only_from_the_parameter(root):
    source = table(nie=["POM 123 456 789", "ｍｄ-000000001"])
    rules = root / "rules/licences.yml"
    assert dqkit.clean(source, rules).clean.nie.tolist() == ["MD000000001"]
    assert dqkit.clean(source, rules, {"prefix": "tr"}).clean.nie[0] == "TR123456789"
