import json
import sqlite3
from contextlib import closing

import papermill
import polars as pl
import pytest

import dqkit
from dqkit.cli import main
from dqkit.comparison.scoring import score
from tests.helpers import table

TRIM = dqkit.Rules.of([{"trim": {}}])
DIRTY = table(id=list("12345"), word=[" a", "b", "cx", "dx", "ex"])


def test_scores_against_a_truth_with_other_headers():
    truth = table(n=list("12345"), text=list("abcde"))
    export = DIRTY.with_columns(word=pl.Series(["a", "B", "c", "d?", "ex"]))
    found = dqkit.compare(DIRTY, TRIM, {"Old": export}, truth=truth)
    old = found.summary["truth"]["tools"]["Old"]
    assert old["repair"] == {"precision": 0.5, "recall": 0.5, "f1": 0.5}
    assert old["detection"] == {"precision": 0.75, "recall": 0.75, "f1": 0.75}
    mistakes = found.mistakes.query("tool == 'Old'")
    assert mistakes.mistake.tolist() == ["broken", "misrepaired", "missed"]
    page = found.to_html()
    assert "Old is ahead in</b> repair F1 (0.500 against 0.400)" in page
    assert "dqkit is ahead in</b> right cells broken (0 against 1)" in page


@pytest.mark.parametrize("name", ["hospital", "beers", "flights", "facilities"])
def test_public_tables_are_scored_by_position(shared, name):
    dirty, clean = (shared / f"data/repair/{name}/{each}.csv" for each in ("dirty", "clean"))
    frames = [pl.read_csv(path, infer_schema=False) for path in (dirty, clean, clean)]
    perfect = frames[1].rename(dict(zip(frames[1].columns, frames[0].columns, strict=True)))
    truth = dqkit.compare(dirty, TRIM, perfect, truth=clean).summary["truth"]
    assert truth["aligned_by"] == "position"
    assert truth["tools"]["other"]["right"] == score(*frames).wrong
    assert truth["tools"]["other"]["repair"]["f1"] == 1


def test_sensitive_values_and_markup_stay_out_of_the_page(tmp_path):
    source = table(id=["1", "2", "3"], who=["Zelda", " Yorick", "Xena"], note=["a", "b", "c"])
    export = table(id=["1", "2"], WHO=["Zorro", " Yorick"], note=["Zelda", "<img src=x>"])
    rules = dqkit.Rules.of([{"trim": {}}], sensitive=["who"])
    dqkit.compare(source, rules, {"<img>": export}, truth=source, key="id", out=tmp_path)
    page, figures = ((tmp_path / name).read_text() for name in ("report.html", "summary.json"))
    assert not [name for name in ("elda", "orick", "Xena", "orro") if name in page + figures]
    assert "<img" not in page
    assert "&lt;img" in page


def test_the_page_is_bounded():
    source = pl.DataFrame(
        {f"c{n}": [f"{row} {'x' * 2000}" for row in range(6)] for n in range(200)}
    )
    export = source.with_columns(pl.exclude("c0") + "<")
    assert len(dqkit.compare(source, TRIM, export, key="c0").to_html()) < 300_000


def test_a_folder_replaces_only_an_earlier_comparison(tmp_path):
    for _ in range(2):
        dqkit.compare(DIRTY, TRIM, DIRTY, out=tmp_path / "out")
    assert json.loads((tmp_path / "out/summary.json").read_text())["version"] == 1
    (tmp_path / "out/mine.txt").write_text("keep")
    dqkit.clean(DIRTY, TRIM, out=tmp_path / "run", report=False)
    for folder, message in ("out", "holds mine.txt"), ("run", "holds a run"):
        with pytest.raises(dqkit.DqkitError, match=message):
            dqkit.compare(DIRTY, TRIM, DIRTY, out=tmp_path / folder)


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TRIM.save("rules.yml")
    DIRTY.write_csv("in.csv")
    (tmp_path / "job.py").write_text("def same(f): return f\ndef none(f): pass")
    (tmp_path / "else.csv").write_text("x,y,z\n7,8,9\n")
    return lambda *more: main(["compare", "rules.yml", "in.csv", "--out", "out", *more])


def test_the_command_with_a_file_a_table_and_a_script(command, capsys):
    with closing(sqlite3.connect("old.db")) as database:
        DIRTY.to_pandas().to_sql("clean", database, index=False)
    tools = "--with A=in.csv --with B=sqlite:///old.db --with-read B.table=clean --with job.py:same"
    assert command(*tools.split(), "--key", "id", "--truth", "in.csv") == 0
    assert capsys.readouterr().out.count("left (word; 1. trim)") == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "nothing to compare with"),
        ("--with openrefin", 'Did you mean "openrefine"'),
        ("--with A=in.csv --key idd", 'Did you mean "id"'),
        ("--with A=else.csv", "none of the columns"),
        ("--with A=in.csv --with A=else.csv", "Two tools"),
        ("--with job.py:none", "must return a DataFrame"),
        ("--truth else.csv", '"x" is not in the source'),
    ],
)
def test_bad_input_gets_a_message_and_no_folder(command, capsys, tmp_path, arguments, message):
    assert command(*arguments.split()) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.fixture
def notebook(root, tmp_path):
    def execute(**parameters):
        parameters = {name: str(value) for name, value in parameters.items()}
        papermill.execute_notebook(
            root / "notebooks/compare.ipynb",
            tmp_path / "out.ipynb",
            parameters | {"out": str(tmp_path / "out")},
            cwd=root,
            progress_bar=False,
        )
        return json.loads((tmp_path / "out/summary.json").read_text())

    return execute


@pytest.mark.parametrize(
    ("job", "source"),
    [("licences", "cases/licences/input.csv"), ("videos", "data/real/GBvideos.csv")],
)
def test_jobs_in_real_openrefine_from_the_notebook(notebook, openrefine, shared, job, source):
    summary = notebook(source=shared / source, rules=f"rules/{job}.yml", openrefine=openrefine.url)
    (found,) = summary["comparisons"]
    assert found["agrees"]
    assert found["rows_paired"] == summary["tools"][0]["rows_out"] > 0
    assert not found["steps_left_out"]


def test_a_misspelt_parameter_stops_the_notebook(notebook):
    with pytest.raises(papermill.PapermillExecutionError, match='Did you mean "truth"'):
        notebook(truht="right.csv")


def test_steps_that_openrefine_lacks_are_left_out_of_both_sides(openrefine):
    rules = TRIM.append({"python": {"function": "loud", "column": "word"}})
    options = {"functions": {"loud": str.upper}, "openrefine_url": openrefine.url}
    found = dqkit.compare(DIRTY, rules, "openrefine", truth=DIRTY, **options)
    (figures,) = found.summary["comparisons"]
    assert found.agrees
    assert [step["rule"] for step in figures["steps_left_out"]] == ["2. python"]
    scores = found.summary["truth"]["tools"]
    assert [scores[name]["broken"] for name in ("dqkit", figures["against"], "OpenRefine")] == [
        5,
        1,
        1,
    ]


def test_hospital_beside_openrefines_clustering(openrefine, shared):
    dirty, clean = (shared / f"data/repair/hospital/{each}.csv" for each in ("dirty", "clean"))
    options = {"truth": clean, "openrefine_url": openrefine.url}
    found = dqkit.compare(dirty, dqkit.suggest(dirty), "openrefine-clustering", **options)
    ours, theirs = found.summary["truth"]["tools"].values()
    assert ours["repair"]["f1"] > 0.9 > theirs["repair"]["f1"] > 0
    assert theirs["broken"] > ours["broken"]
    assert "What OpenRefine clustering got wrong" in found.to_html()
