"""Work out the steps that a table needs, each with its evidence."""

from dqkit.suggestions.draft import Suggestion
from dqkit.suggestions.finding import Advice, advise, find_suggestions

__all__ = ["Advice", "Suggestion", "advise", "find_suggestions"]
