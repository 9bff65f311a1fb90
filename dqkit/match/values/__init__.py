"""Spellings of one value: keys, exact pairs by edit distance, and clusters to review."""

from dqkit.match.values.clusters import METHODS, find_clusters
from dqkit.match.values.pairs import edit_pairs

__all__ = ["METHODS", "edit_pairs", "find_clusters"]
