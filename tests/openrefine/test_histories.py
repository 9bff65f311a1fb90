import pytest

from dqkit.cli import main


@pytest.mark.parametrize("number", range(1, 17))
def test_a_history_gives_openrefines_file(shared, tmp_path, number):
    [case] = (shared / "openrefine" / "histories").glob(f"{number:02}-*")
    source, rules, out = str(case / "input.csv"), str(tmp_path / "r.yml"), tmp_path / "run"
    history = str(case / "operations.json")
    assert main(["import-openrefine", history, "--source", source, "--out", rules]) == 0
    assert main(["run", rules, source, "--out", str(out), "--no-report"]) == 0
    assert (out / "clean.csv").read_bytes() == (case / "expected.csv").read_bytes()
