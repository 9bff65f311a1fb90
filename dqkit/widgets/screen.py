"""The widget itself: it shows a page, and passes on what is clicked."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import traitlets


class Screen(anywidget.AnyWidget):
    _esm = (Path(__file__).parent / "static/widget.js").read_text(encoding="utf-8")
    _css = traitlets.Unicode().tag(sync=True)
    html = traitlets.Unicode().tag(sync=True)

    def __init__(self, act: Callable[[str, dict[str, list[str]]], None], styles: str) -> None:
        super().__init__(_css=styles)
        self._act = act
        self.on_msg(self._received)

    def _received(self, _: Any, content: dict[str, Any], __: Any) -> None:
        try:
            self._act(content["token"], content["fields"])
        finally:
            self.send({"answered": True})
