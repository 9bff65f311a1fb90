"""Fill a template that extends `base.html`, as a file of its own or for a notebook."""

from functools import cache
from pathlib import Path, PurePath
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from dqkit import __version__
from dqkit.report import text

TEMPLATES = Path(__file__).with_name("templates")
_FILTERS = ("cell", "count", "difference", "figure", "percent", "plural", "setting", "visible")


def render(template: str | Path, /, fragment: bool = False, **context: Any) -> str:
    """HTML from a template here, or from one at a full path.

    A fragment is for `_repr_html_`: its styles reach nothing outside it, and it takes its
    colours from JupyterLab's theme.
    """
    path = TEMPLATES / template
    return _environment(path.parent).get_template(path.name).render(fragment=fragment, **context)


def short_name(source: str) -> str:
    """A path as a heading. The page gives it in full further down."""
    return source if "://" in source else PurePath(source).name or source


@cache
def _environment(folder: Path) -> Environment:
    environment = Environment(
        loader=FileSystemLoader([folder, TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update({name: getattr(text, name) for name in _FILTERS})
    environment.globals["dqkit_version"] = __version__
    return environment
