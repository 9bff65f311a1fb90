"""Writes the registry as CSV files."""

from contextlib import ExitStack
from pathlib import Path

from dqkit.errors import WriteError
from dqkit.io import open_writer
from dqkit.registry import views
from dqkit.registry.store import Store, types_of


def export(store: Store, folder: Path) -> None:
    """No file is put in place until all are written."""
    merged = views.merged_ids(store)
    tables = {
        folder / name: (types_of(query.selected_columns), store.batches(query))
        for name, query in [
            ("companies.csv", views.COMPANIES),
            ("activities.csv", views.ACTIVITIES),
        ]
    }
    tables[folder / "merged_ids.csv"] = (dict(merged.schema), iter([merged]))
    for path, (types, _) in tables.items():
        check_ours(path, list(types))
    with ExitStack() as stack:
        for path, (types, batches) in tables.items():
            writer = stack.enter_context(open_writer(path, types))
            for batch in batches:
                writer.write(batch)
            writer.wait()


def check_ours(path: Path, columns: list[str]) -> None:
    """Refuse to replace a file that merely has the same name, such as a batch."""
    header = ",".join(columns).encode()
    if path.is_file():
        with path.open("rb") as file:
            if file.readline(len(header) + 2).rstrip() != header:
                raise WriteError(f"{path} is not from the registry. Name another folder.")
