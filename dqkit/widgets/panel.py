"""What panels are made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, TypeVar

from dqkit.frames import find_column

if TYPE_CHECKING:
    from dqkit.widgets.view import View

Item = TypeVar("Item")
QUICK_CELLS = 300_000


class Form(dict[str, list[str]]):
    """What the analyst has typed and ticked, by the name of the field."""

    def text(self, name: str) -> str:
        return self.get(name, [""])[0]

    def part(self, form: str) -> "Form":
        """The fields of one form, where a control sends those of all the forms on the page."""
        own = f"{form} "
        return Form({k.removeprefix(own): v for k, v in self.items() if k.startswith(own)})


@dataclass
class Pages:
    size: int
    start: int = 0
    total: int = 0

    @property
    def stop(self) -> int:
        return min(self.start + self.size, self.total)

    def of(self, total: int) -> slice:
        """The current page of a list that is now this long."""
        self.total = total
        self.start = min(self.start, max(total - 1, 0) // self.size * self.size)
        return slice(self.start, self.stop)

    def turn(self, pages: int) -> None:
        self.start = max(self.start + pages * self.size, 0)


@dataclass
class Search:
    """A search box over a paged list."""

    pages: Pages
    text: str = ""

    def type(self, form: Form) -> None:
        self.text, self.pages.start = form.text("text"), 0

    def among(self, names: Sequence[str]) -> list[str]:
        found = [name for name in names if self.text.casefold() in name.casefold()]
        return found[self.pages.of(len(found))]


class Panel:
    """Its template calls its methods to show things, and names them as the actions of controls."""

    name: ClassVar[str]
    title: ClassVar[str]

    def __init__(self, view: "View") -> None:
        self.view, self.session = view, view.session
        self.awaits: object = None
        self._awaited: object = None

    def badge(self) -> int:
        """The count on its tab."""
        return 0

    def when_ready(self, key: object, cells: int, work: Callable[[], Item]) -> Item | None:
        """Work on many cells gives None at first, so that the page can say what it waits for."""
        if cells < QUICK_CELLS or self.view.static or self._awaited == key:
            return work()
        self.awaits = key
        return None

    def proceed(self, key: object) -> None:
        self._awaited = key


class ColumnPanel(Panel):
    """A panel about one column, which is chosen from a list at its side."""

    def __init__(self, view: "View") -> None:
        super().__init__(view)
        self.columns = Search(Pages(200))

    @property
    def column(self) -> str:
        names = self.session.names
        return self.view.column if self.view.column in names else self.first_column()

    def first_column(self) -> str:
        return self.session.names[0]

    def choose(self, name: str) -> None:
        self.view.column = find_column(name, self.session.names)
