"""General rules that say whether two company names, or two streets, are the same."""

from dqkit.match.companies.names import compare_names, name_parts
from dqkit.match.companies.streets import compare_streets, street_parts
from dqkit.match.companies.verdicts import DIFFERENT, DOUBTFUL, SAME

__all__ = [
    "DIFFERENT",
    "DOUBTFUL",
    "SAME",
    "compare_names",
    "compare_streets",
    "name_parts",
    "street_parts",
]
