"""OpenRefine's HTTP calls, with the checks that it leaves to its callers."""

import json
import re
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

import requests

from dqkit.openrefine.errors import OpenRefineError

Operation = dict[str, Any]
ALL_ROWS = {"facets": [], "mode": "row-based"}
_TEXT_AS_TYPED = {
    "encoding": "UTF-8",
    "separator": ",",
    "headerLines": 1,
    "guessCellValueTypes": False,
    "trimStrings": False,
    "storeBlankRows": True,
    "storeBlankCellsAsNulls": True,
    "includeFileSources": False,
    "includeArchiveFileName": False,
}


class OpenRefine:
    """A running OpenRefine."""

    peak_bytes: int | None = None
    """The most memory that it has held so far. Known only for a server that dqkit started."""

    def __init__(self, url: str) -> None:
        self.url = url.rstrip("/")
        try:
            address = urlsplit(url)
        except ValueError:
            address = urlsplit("")
        if address.scheme not in ("http", "https") or not address.hostname:
            raise OpenRefineError("OpenRefine's URL must look like http://127.0.0.1:3333.")
        self._name = f"OpenRefine at {address.netloc.rpartition('@')[2]}"  # without a password
        self._session = requests.Session()
        # A proxy from the environment must not see a table that is meant for this machine.
        self._session.trust_env = address.hostname not in ("127.0.0.1", "localhost", "::1")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._session.close()

    @cached_property
    def version(self) -> str:
        return str(self.get("get-version")["version"])

    @contextmanager
    def project(self, csv: Path, **options: object) -> Iterator["Project"]:
        """A project made from a CSV file, every cell as text, and deleted when the block ends."""
        form = {
            "project-name": "dqkit",
            "format": "text/line-based/*sv",
            "options": json.dumps(_TEXT_AS_TYPED | options),
        }
        with csv.open("rb") as file:
            upload = {"project-file": ("table.csv", file, "text/csv")}
            answer = self.post("create-project-from-upload", form, files=upload)
        found = re.search(r"project=(\d+)", answer.headers.get("Location", ""))
        if not found:
            raise OpenRefineError(f"{self._name} made no project from {csv.name}. See its log.")
        try:
            yield Project(self, found[1])
        finally:
            with suppress(OpenRefineError):
                self.post("delete-project", {"project": found[1]})

    def get(self, command: str, **query: str) -> Any:
        return self.decode(self._request("GET", command, params=query, timeout=(10, 120)))

    def post(self, command: str, form: Mapping[str, str], **options: Any) -> requests.Response:
        query = {"csrf_token": self.get("get-csrf-token")["token"]}
        return self._request(
            "POST", command, params=query, data=form, timeout=(10, None), **options
        )

    def decode(self, answer: requests.Response) -> Any:
        """The JSON in an answer. OpenRefine reports most failures under HTTP 200."""
        try:
            content = json.loads(answer.content)
        except ValueError:
            raise OpenRefineError(f"{self._name} gave no JSON. Is the URL right?") from None
        if isinstance(content, dict) and content.get("code") == "error":
            raise OpenRefineError(f"{self._name} says: {content.get('message')}")
        return content

    def _request(self, method: str, command: str, **options: Any) -> requests.Response:
        url = f"{self.url}/command/core/{command}"
        try:
            answer = self._session.request(method, url, allow_redirects=False, **options)
        except requests.RequestException as error:
            raise OpenRefineError(
                f"{self._name} did not answer {command} ({type(error).__name__}). "
                "Check that it is running and has enough memory."
            ) from None
        if not answer.ok:
            raise OpenRefineError(f"{self._name} answered {command} with {answer.status_code}.")
        return answer


class Project:
    """One table in a running OpenRefine."""

    def __init__(self, refine: OpenRefine, id: str) -> None:
        self._refine, self._id = refine, id

    def columns(self) -> list[str]:
        return [column["name"] for column in self._get("get-models")["columnModel"]["columns"]]

    def apply(self, operations: Iterable[Operation]) -> None:
        """Apply each operation, or raise: OpenRefine answers "ok" to those that it skips."""
        done = len(self._get("get-history")["past"])
        for number, operation in enumerate(operations, 1):
            name = f"operation {number} ({operation.get('op')})"
            # A facet on a missing column would select every row, to remove or to edit.
            for facet in operation.get("engineConfig", ALL_ROWS)["facets"]:
                if facet["columnName"] and facet["columnName"] not in self.columns():
                    raise OpenRefineError(f'{name}: there is no column "{facet["columnName"]}".')
            self._refine.decode(self._post("apply-operations", operations=[operation]))
            while self._get("get-processes")["processes"]:
                time.sleep(0.05)
            if len(self._get("get-history")["past"]) != done + number:
                raise OpenRefineError(f"OpenRefine skipped {name}. Check its columns and GREL.")

    def clusters(self, column: str, function: str = "fingerprint", **params: float) -> list[Any]:
        """Each cluster as a list of `{"v": value, "c": count}`, the most frequent value first.

        `function` is a keyer, or a distance ("levenshtein", "ppm") for nearest neighbours.
        """
        nearest = function in ("levenshtein", "ppm")
        defaults = {"radius": 1, "blocking-ngram-size": 6} if nearest else {"ngram-size": 2}
        clusterer = {
            "type": "knn" if nearest else "binning",
            "function": function,
            "column": column,
            "params": defaults | params if nearest or function.startswith("ngram") else {},
        }
        answer = self._post("compute-clusters", engine=ALL_ROWS, clusterer=clusterer)
        return list(self._refine.decode(answer))

    def export(self, csv: Path) -> None:
        """Write the table as CSV. Rows that are wholly empty are left out."""
        form = {"project": self._id, "format": "csv", "engine": json.dumps(ALL_ROWS)}
        with self._refine.post("export-rows", form, stream=True) as answer, csv.open("wb") as file:
            try:
                file.writelines(answer.iter_content(2**20))
            except requests.RequestException:
                raise OpenRefineError("OpenRefine broke off its export. See its log.") from None

    def _get(self, command: str) -> Any:
        return self._refine.get(command, project=self._id)

    def _post(self, command: str, **fields: object) -> requests.Response:
        form = {name: json.dumps(value) for name, value in fields.items()}
        return self._refine.post(command, {"project": self._id, **form})
