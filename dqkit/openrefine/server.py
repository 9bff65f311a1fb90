"""Find OpenRefine, start it headless on loopback, and stop it again."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from dqkit.openrefine.client import OpenRefine
from dqkit.openrefine.errors import OpenRefineError

START_SECONDS = 120
HOW_TO_GET = (
    "Install it with `apt install openrefine` or `conda install -c conda-forge openrefine`, or "
    "unpack a release from openrefine.org and set OPENREFINE_HOME to its folder. "
    "Or give the URL of an OpenRefine that is running."
)


def find_home() -> Path:
    """The folder that holds OpenRefine's `server` and `webapp`."""
    if chosen := os.environ.get("OPENREFINE_HOME"):
        if not _is_home(Path(chosen)):
            raise OpenRefineError(f"OPENREFINE_HOME is {chosen}: no OpenRefine there. {HOW_TO_GET}")
        return Path(chosen).resolve()
    launchers = filter(None, map(shutil.which, ["openrefine", "refine"]))
    for folder in [Path(sys.prefix, "bin"), *(Path(each).resolve().parent for each in launchers)]:
        for home in folder, folder.parent / "opt/openrefine", folder.parent / "share/openrefine":
            if _is_home(home):
                return home
    raise OpenRefineError(f"OpenRefine is not installed. {HOW_TO_GET}")


def _is_home(folder: Path) -> bool:
    return (folder / "server").is_dir() and (folder / "webapp" / "WEB-INF").is_dir()


def _find_java(home: Path) -> str:
    roots = [os.environ.get("JAVA_HOME"), home / "server/target/jre", home.parent.parent]
    folders = [str(Path(root, "bin")) for root in roots if root]
    if java := shutil.which("java", path=os.pathsep.join(folders)) or shutil.which("java"):
        return java
    raise OpenRefineError("OpenRefine needs Java 11 or later. Install it, or set JAVA_HOME.")


@contextmanager
def connect(url: str | None = None, heap: str | None = None) -> Iterator[OpenRefine]:
    """The OpenRefine at `url`, or else one of our own that is gone when the block ends.

    `heap` is the most memory that Java may take, such as "4g": by default, half the machine's.
    """
    if url:
        with OpenRefine(url) as refine:
            yield refine
        return
    with tempfile.TemporaryDirectory(prefix="dqkit-openrefine-") as folder:
        port, log = _free_port(), Path(folder, "log.txt")
        command = _command(find_home(), folder, port, heap)
        with log.open("wb") as output:
            process = subprocess.Popen(
                command, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
        try:
            with _watchdog(process.pid, folder), OpenRefine(f"http://127.0.0.1:{port}") as refine:
                threading.Thread(
                    target=_track_memory, args=(process.pid, refine), daemon=True
                ).start()
                _wait_for(refine, process, log)
                yield refine
        finally:
            process.kill()  # A polite stop would first save projects that nobody wants.
            process.wait()


@contextmanager
def _watchdog(pid: int, folder: str) -> Iterator[None]:
    command = [sys.executable, "-P", str(Path(__file__).with_name("watchdog.py")), str(pid), folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as watchdog:
        try:
            yield
        finally:
            watchdog.kill()


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def _command(home: Path, folder: str, port: int, heap: str | None) -> list[str]:
    """Java is called directly: the launch scripts differ by package and read the user's setup."""
    classes = [home / "server" / part for part in ("classes", "*", "target/lib/*")]
    settings = {
        "refine.headless": "true",
        "refine.interface": "127.0.0.1",
        "refine.host": "127.0.0.1",
        "refine.port": port,
        "refine.webapp": home / "webapp",
        "refine.data_dir": Path(folder, "data"),
        "refine.autosave": 24 * 60,
        "refine.max_form_content_size": 2**30,
        "refine.verbosity": "warn",
        "java.io.tmpdir": folder,
        "python.cachedir": Path(folder, "jython"),
        "user.timezone": "UTC",
        "user.language": "en",
        "user.country": "US",
        "file.encoding": "UTF-8",
    }
    return [
        _find_java(home),
        f"-Xmx{heap}" if heap else "-XX:MaxRAMPercentage=50",
        "-XX:+ExitOnOutOfMemoryError",
        *(f"-D{name}={value}" for name, value in settings.items()),
        *("-cp", os.pathsep.join(map(str, classes))),
        "com.google.refine.Refine",
    ]


def _wait_for(refine: OpenRefine, process: "subprocess.Popen[bytes]", log: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OpenRefineError):
            if refine.version:
                return
        time.sleep(0.1)
    ending = "\n".join(log.read_text(errors="replace").splitlines()[-8:])
    raise OpenRefineError(f"OpenRefine did not start. Its log ends:\n{ending}")


def _track_memory(pid: int, refine: OpenRefine) -> None:
    """Keep `refine.peak_bytes` up to date for as long as the process lives."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        while process.is_running():
            refine.peak_bytes = max(refine.peak_bytes or 0, process.memory_info().rss)
            time.sleep(0.05)
