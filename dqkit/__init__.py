"""Cleanse tables with a readable rule file, and account for every row and changed cell."""

from importlib import import_module
from typing import Any

from dqkit.errors import DqkitError

__version__ = "0.1.0"

# Each name is imported on first use, so that a command pays only for what it needs.
_HOMES = {
    "DatabaseSource": "dqkit.io.database",
    "backflow": "dqkit.api.backflow",
    "map_columns": "dqkit.api.sources",
    "stack": "dqkit.api.sources",
    "History": "dqkit.api.history",
    "match_records": "dqkit.api.matching",
    "Matches": "dqkit.api.matching",
    "profile": "dqkit.api.profiling",
    "Profile": "dqkit.api.profiling",
    "Registry": "dqkit.api.registry",
    "CsvExchange": "dqkit.registry.services",
    "read": "dqkit.api.reading",
    "Workbench": "dqkit.widgets",
    "Rules": "dqkit.rules",
    "clean": "dqkit.api.running",
    "Result": "dqkit.api.result",
    "suggest": "dqkit.api.suggesting",
    "import_openrefine": "dqkit.openrefine.importing.history",
    "compare": "dqkit.api.comparing",
    "Comparison": "dqkit.api.comparing",
    "clusters": "dqkit.api.clustering",
    "similar_pairs": "dqkit.api.clustering",
}

__all__ = ["DqkitError", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dqkit' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
