import json
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

import dqkit
from tests.widgets.analyst import Analyst

TRIM = {"trim": {"columns": ["a"]}}


def test_each_decision_is_saved_and_so_are_undo_and_redo(opened, tmp_path):
    analyst, path = opened("Facets", a=[" x", "y"]), tmp_path / "rules.yml"
    assert not path.exists()
    analyst.press("Trim spaces").press("UPPER")
    assert [step.keyword for step in dqkit.Rules.load(path).steps] == ["trim", "case"]
    analyst.press("Undo").press("Undo").press("Redo")
    assert dqkit.Rules.load(path) == analyst.view.rules == dqkit.Rules.of([TRIM])
    assert analyst.view.result.clean["a"].tolist() == ["x", "y"]


def test_a_file_edited_elsewhere_is_taken_up_and_not_overwritten(opened, tmp_path):
    analyst, path = opened("Facets", a=[" x"]).press("Trim spaces"), tmp_path / "rules.yml"
    theirs = "# Mine\nversion: 1\nsteps:\n  - fold: {columns: [a]}\n"
    path.write_text(theirs)
    analyst.press("Undo")
    assert path.read_text() == theirs
    assert "edited elsewhere" in analyst.status
    analyst.press("UPPER")
    assert path.read_text().startswith(theirs + "  - case:")


def test_a_click_on_an_outdated_page_misses(opened, tmp_path):
    analyst = opened("Rules", None, [TRIM], a=[" x"])
    dqkit.Rules.of([{"fold": {"columns": ["a"]}}, TRIM]).save(tmp_path / "rules.yml")
    assert len(analyst.view.rules.steps) == 2
    assert len(analyst.press("Delete").view.rules.steps) == 2


def test_a_file_broken_elsewhere_blocks_decisions(opened, tmp_path):
    analyst, path = opened("Facets", a=[" x"]), tmp_path / "rules.yml"
    path.write_text("steps: [")
    analyst.press("UPPER").press("UPPER")
    assert path.read_text() == "steps: ["
    assert "mend it there" in analyst.status


def test_a_decision_that_cannot_be_saved_is_not_made(tmp_path):
    analyst = Analyst(dqkit.Workbench(pd.DataFrame({"a": ["x"]}), tmp_path / "d/r.yml").facets())
    (tmp_path / "d").write_text("a file where the folder should be")
    analyst.press("UPPER")
    assert "Nothing was changed" in analyst.status
    assert analyst.texts(".wb-facet tbody .dq-cell") == ["x"]


def test_unsaved_rules_can_be_given_a_file_but_not_an_existing_one(tmp_path):
    taken, free = tmp_path / "taken.yml", tmp_path / "free.yml"
    taken.write_text("version: 1\nsteps: []\n")
    analyst = Analyst(dqkit.Workbench(table=pd.DataFrame({"a": [" x"]})).facets())
    analyst.press("Trim spaces").press("Save", path=str(taken))
    assert taken.read_text() == "version: 1\nsteps: []\n"
    analyst.press("Save", path=str(free)).press("UPPER")
    assert len(dqkit.Rules.load(free).steps) == 2


def test_rules_that_do_not_fit_can_be_mended(opened):
    steps = [{"trim": {"columns": ["gone"]}}, {"trimm": {}}, {"fold": {"columns": ["gone"]}}]
    analyst = opened("Rules", None, steps, a=[" x"])
    assert 'no column "gone"' in analyst.texts("[role=alert]")[0]
    analyst.press("Edit").press("Save", columns=["a"])
    analyst.press("Delete", analyst.page.select("[data-item]")[1])
    analyst.press("Enabled", analyst.page.select("[data-item]")[1])
    assert analyst.texts("[role=alert]") == []
    assert analyst.view.result.clean["a"].tolist() == ["x"]


def test_reading_options_are_saved_for_the_next_run(tmp_path):
    source, rules = tmp_path / "t.csv", tmp_path / "rules.yml"
    source.write_text("x,y\nz,w\n")
    workbench = dqkit.Workbench(source, rules, header=False, names=["a", "b"])
    Analyst(workbench.facets("A")).press("UPPER")
    assert dqkit.clean(source, rules).clean["a"].tolist() == ["X", "Z"]


@pytest.mark.parametrize("part", [{"table": "t"}, {"query": "SELECT * FROM t"}])
def test_a_database_source(tmp_path, part):
    with closing(sqlite3.connect(tmp_path / "d.db")) as database:
        database.executescript("CREATE TABLE t (a TEXT); INSERT INTO t VALUES ('x')")
    workbench = dqkit.Workbench(f"sqlite:///{tmp_path}/d.db", tmp_path / "rules.yml", **part)
    Analyst(workbench.facets()).press("UPPER")
    assert workbench.result.clean["a"].tolist() == ["X"]
    assert workbench.rules.section("read") is None


def test_the_run_button_writes_a_run_folder(opened, tmp_path):
    analyst = opened("Facets", a=[" x", None]).press("Reject missing").press("Run and report")
    assert json.loads((tmp_path / "out/summary.json").read_text())["rows_rejected"] == 1
    assert "Open the report" in analyst.status


def test_the_static_view_shows_the_table_unless_it_is_sensitive():
    table = pd.DataFrame({"a": ["Zebulon"]})
    bundle = dqkit.Workbench(table).rows()._repr_mimebundle_()
    assert bundle.keys() == {"text/plain", "text/html"}
    assert "Zebulon" in bundle["text/html"]
    workbench = dqkit.Workbench(table)
    Analyst(workbench.facets()).press("Sensitive")
    assert "Zebulon" not in workbench.rows()._repr_mimebundle_()["text/html"]
