"""The table as the rules leave it."""

from dqkit.widgets.panel import Panel


class Rows(Panel):
    """The grid belongs to the view, since other panels show it too while rows are filtered."""

    name, title = "rows", "Rows"
