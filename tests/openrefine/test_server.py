import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from dqkit.openrefine.errors import OpenRefineError
from dqkit.openrefine.server import connect, find_home


def test_our_own_server_is_measured_and_gone_even_after_an_error(openrefine, csv_file):
    before = set(psutil.Process().children())
    with pytest.raises(KeyError), connect(heap="256m") as refine:
        [java] = [p for p in set(psutil.Process().children()) - before if p.name() == "java"]
        folder = Path(java.cwd())
        listening = {c.laddr.ip for c in java.net_connections() if c.status == "LISTEN"}
        assert listening <= {"127.0.0.1", "::ffff:127.0.0.1"}
        assert refine.version == openrefine.version
        assert refine.peak_bytes > 50 * 2**20
        raise KeyError
    assert not java.is_running()
    assert not folder.exists()
    url = refine.url.replace("//", "//me:secret@")
    with pytest.raises(OpenRefineError, match="did not answer") as error, connect(url) as gone:
        gone.get("get-version")
    assert "secret" not in str(error.value)


def test_the_server_goes_when_its_starter_is_killed(openrefine):
    script = "from dqkit.openrefine.server import connect\nwith connect(heap='256m'): input('up')"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as starter:
        assert starter.stdout.read(2) == b"up"
        [java] = [p for p in psutil.Process(starter.pid).children() if p.name() == "java"]
        folder = Path(java.cwd())
        starter.kill()
        starter.stdout.read()  # It ends when the watchdog, which shares it, has finished.
    assert not java.is_running() or java.status() == psutil.STATUS_ZOMBIE
    assert not folder.exists()


@pytest.mark.parametrize(
    ("operation", "cause"),
    [
        ({"op": "core/column-removal", "columnName": "gone"}, "skipped operation 1"),
        ({"op": "core/unknown"}, "skipped operation 1"),
        (
            {"op": "core/row-removal", "engineConfig": {"facets": [{"columnName": "gone"}]}},
            'no column "gone"',
        ),
    ],
)
def test_an_operation_that_is_not_done_is_an_error(openrefine, csv_file, operation, cause):
    with (
        pytest.raises(OpenRefineError, match=cause),
        openrefine.project(csv_file([["a"], ["x"]])) as project,
    ):
        project.apply([operation])
    assert not openrefine.get("get-all-project-metadata")["projects"]


def test_an_unpacked_release_is_found_by_its_launcher(tmp_path, monkeypatch):
    for folder in "server", "webapp/WEB-INF":
        (tmp_path / folder).mkdir(parents=True)
    monkeypatch.delenv("OPENREFINE_HOME", raising=False)
    monkeypatch.setattr("sys.prefix", str(tmp_path / "python"))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(OpenRefineError, match="conda install"):
        find_home()
    (tmp_path / "refine").touch(0o755)
    assert find_home() == tmp_path.resolve()
