"""What dqkit knows about kinds of value, and the recognition of a column's kind."""

from dqkit.dictionary.category import Category, fold
from dqkit.dictionary.loading import Dictionary, load_dictionary
from dqkit.dictionary.recognition import Recognition, recognise
from dqkit.dictionary.reference import us_states, zip_codes

__all__ = [
    "Category",
    "Dictionary",
    "Recognition",
    "fold",
    "load_dictionary",
    "recognise",
    "us_states",
    "zip_codes",
]
