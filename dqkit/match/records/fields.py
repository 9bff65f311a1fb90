"""A table as the matcher holds it: distinct records, each field a number into its distinct values."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from anyascii import anyascii

from dqkit.dictionary.recognition import MISSING_MARKERS
from dqkit.match.companies.numerals import with_digits
from dqkit.match.records.arrays import Flags, Floats, Ints, pack, runs
from dqkit.match.records.roles import Kind, Role

# A small table is taken as a sample of one this large, or no value in it could count as rare.
SMALLEST_POPULATION = 300
MOST_WORDS = 60
_BIT = np.zeros(256, np.uint32)
_BIT[list(b"abcdefghijklmnopqrstuvwxyz0123456789")] = 1 << np.arange(36) % 32
_BLANKS = [*MISSING_MARKERS, "n a", "unknown", "tbd"]
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_NUMERAL = r"^([0-9]+|jr|sr)$"
_TRIVIAL = (
    "^(inc|incorporated|corp|corporation|co|company|ltd|limited|llc|lp|llp|plc"
    "|sa|ag|gmbh|nv|bv|se|srl|sarl|pty|the|and|of)$"
)


@dataclass
class Words:
    """The words of each distinct value of a field."""

    vocabulary: pl.Series
    ids: Ints  # value after value, ascending within each
    starts: Ints
    counts: Ints
    records: Floats  # how many records hold each word
    bits: Floats  # how rare each word is

    def __post_init__(self) -> None:
        self.lengths = _lengths(self.vocabulary)
        self.characters = _characters(self.vocabulary)
        self.initials = self.vocabulary.str.head(1).rle_id().to_numpy()
        self.digits: Flags = self.vocabulary.str.contains("^[0-9]").to_numpy()
        self.trivial: Flags = self.vocabulary.str.contains(_TRIVIAL).to_numpy()
        self.sequel: Flags = self.vocabulary.str.contains("^([2-9]|[1-9][0-9])$").to_numpy()
        self.model: Flags = (
            self.digits
            & (self.lengths >= 3)
            & ~self.vocabulary.str.contains(r"^(19|20)\d\d$").to_numpy()
        )
        self.bits[self.trivial] = self.bits[self.trivial].clip(max=2)
        self.numeral: Flags = self.vocabulary.str.contains(_NUMERAL).to_numpy()

    @cached_property
    def nicknames(self) -> Ints:
        """The packed pairs of words of which one is a familiar form of the other, sorted."""
        from nicknames import name_triplets

        known = [
            (each.name1, each.name2)
            for each in name_triplets()
            if each.relationship == "has_nickname"
        ]
        names = pl.DataFrame(known, schema=["name", "nickname"], orient="row")
        names = names.filter(pl.all_horizontal(pl.all().is_in(self.vocabulary.implode())))
        return np.sort(
            pack(*(self.vocabulary.search_sorted(column).to_numpy() for column in names))
        )


@dataclass
class Field:
    role: Role
    ids: Ints  # for each record, its place in `values`; a blank is place 0
    values: pl.Series  # in alphabetical order for a name

    @property
    def has_words(self) -> bool:
        return self.role.kind in (Kind.PERSON, Kind.WORDS, Kind.STREET, Kind.PLACE)

    @property
    def is_title(self) -> bool:
        """Whether this is the name of something other than a person."""
        return self.role.is_name and self.role.kind == Kind.WORDS

    @cached_property
    def is_catalogue(self) -> bool:
        """Whether this is a title that usually holds a model number."""
        return self.is_title and self.words.model[self.words.ids].sum() > 0.3 * len(self.values)

    @property
    def is_identifier(self) -> bool:
        """Whether this is an email, or a long code that few records share."""
        if self.role.is_name or self.role.kind not in (Kind.CODE, Kind.EMAIL):
            return False
        return bool(
            self.lengths.sum() > 5.5 * (len(self.values) - 1)
            and len(self.values) > self.counts[1:].sum() / 3
        )

    def prepare(self) -> None:
        """Do the costly work now, so that fields can do it side by side."""
        _ = self.characters, self.has_words and self.words

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.ids, minlength=len(self.values))

    @cached_property
    def entropy(self) -> float:
        """How much a value of this field tells, in bits."""
        shares = self.counts[1:][self.counts[1:] > 0] / max(self.counts[1:].sum(), 1)
        return float(-(shares * np.log2(shares)).sum())

    @cached_property
    def squashed(self) -> pl.Series:
        return self.values.str.replace_all(" ", "", literal=True)

    @cached_property
    def lengths(self) -> Ints:
        return _lengths(self.squashed)

    @cached_property
    def characters(self) -> Ints:
        return _characters(self.squashed)

    @cached_property
    def words(self) -> Words:
        values = self.values
        if self.is_title:
            # These letters are numerals after a word, unless more initials follow.
            for letter, number in (("i", 1), ("v", 5), ("x", 10)):
                values = values.str.replace(rf"(\w{{3}}) {letter}( \w\w| l p|$)", f"$1 {number}$2")
        lists = values.str.split(" ").list.head(MOST_WORDS)
        owner = np.repeat(np.arange(len(lists)), lists.list.len().to_numpy())
        flat = lists.explode()
        ids, vocabulary = encode(flat, _spell_numerals, ordered=True)
        keys = np.sort((owner << 32 | ids)[ids > 0])
        keys = keys[np.diff(keys, prepend=-1) > 0]
        owner, ids = keys >> 32, (keys & 0xFFFFFFFF).astype(np.int32)
        counts = np.bincount(owner, minlength=len(lists))
        records = np.bincount(ids, self.counts[owner], len(vocabulary))
        bits = np.log2(1 + max(len(self.ids), SMALLEST_POPULATION) / records.clip(min=2))
        return Words(vocabulary, ids, np.cumsum(counts) - counts, counts, records, bits)


def read_field(table: pl.DataFrame, role: Role) -> Field:
    """One field of a table of text, with a record for each row."""
    parts = [table[column].alias("value").fill_null("") for column in role.columns]
    text = parts[0]
    for part in parts[1:]:
        text = text + " " + part
    return Field(role, *encode(text, lambda values: _normalise(values, role.kind), role.is_name))


def encode(
    text: pl.Series, normalise: Callable[[pl.Series], pl.Series], ordered: bool
) -> tuple[Ints, pl.Series]:
    """Each text's place among the distinct normal forms, of which the first is the empty one.

    Their order never depends on that of the texts. It is alphabetical only if `ordered`.
    """
    spelling_of, first = _group(text.hash().to_numpy())
    # Texts are far quicker to read in the order in which they lie in memory.
    kept = np.zeros(len(text), bool)
    kept[first] = True
    spelling_of = (np.cumsum(kept, dtype=np.int32) - 1)[first][spelling_of]
    normal = pl.concat([pl.Series(text.name, [""]), normalise(text.filter(kept))])
    keys = normal.rank("dense") if ordered else normal.hash().set(normal == "", 0)
    place_of, first = _group(keys.to_numpy())
    return place_of[1:][spelling_of], normal.gather(first)


def _group(keys: Ints) -> tuple[Ints, Ints]:
    """Each key's rank among the distinct keys, and a position of each of those."""
    order = np.argsort(keys)
    starts, lengths = runs(keys[order])
    ranks = np.empty(len(keys), np.int32)
    ranks[order] = np.repeat(np.arange(len(starts), dtype=np.int32), lengths)
    return ranks, order[starts]


def _normalise(values: pl.Series, kind: Kind) -> pl.Series:
    foreign = (values.str.len_bytes() != values.str.len_chars()).arg_true()
    if len(foreign):
        values = values.clone().scatter(foreign, [anyascii(v) for v in values.gather(foreign)])
    text = pl.col("value").str.to_lowercase()
    if kind in (Kind.DATE, Kind.BIRTH):
        text = _date(text)
    elif kind == Kind.AMOUNT:
        text = text.str.replace_all(r"[^0-9.-]", "").cast(pl.Float64, strict=False).cast(pl.String)
    elif kind == Kind.EMAIL:
        text = text.str.strip_chars()
    elif kind in (Kind.CODE, Kind.PHONE):
        text = (
            text.str.replace(r"\.0$", "")
            .str.replace_all(r"[^a-z0-9]+", "")
            .str.strip_chars_start("0")
        )
    else:
        text = text.str.replace_many(["'", "++", "&"], ["", " plusplus ", " and "])
        text = text.str.replace_all(r"([0-9])(?:st|nd|rd|th)\b", "$1")
        text = text.str.extract_all(r"[a-z]+|[0-9]+").list.join(" ")
    normal = pl.DataFrame({"value": values}).select(text.fill_null("")).to_series()
    return normal.set(normal.is_in(_BLANKS), "")


def _date(text: pl.Expr) -> pl.Expr:
    """Year, month and day. Where the last two could be either way round, they stay as written."""
    text = text.str.replace(r"^(\d{4})(\d\d)(\d\d)$", "$1-$2-$3")
    parts = text.str.replace(r"\d{4}", " ").str.extract_all(r"[0-9]{1,2}")
    first, second = (parts.list.get(at, null_on_oob=True).str.zfill(2) for at in (0, 1))
    month = text.str.extract(f"({'|'.join(_MONTHS)})").replace(
        _MONTHS, [f"{n:02}" for n in range(1, 13)]
    )
    day_first = (first > "12") & ~text.str.contains(r"^\d{4}")
    rest = pl.coalesce(
        month + first, pl.when(day_first).then(second + first), first + second, pl.lit("")
    )
    return text.str.extract(r"(\d{4})").fill_null("") + rest


def _spell_numerals(words: pl.Series) -> pl.Series:
    """Numbers in digits, however they were written. Single letters may be initials, and stay."""
    shapes = "^(0[0-9]+|[ivx]{2,7}|one|two|three|four|five|six|seven|eight|nine|ten|first|second|.*(th|rd))$"
    spelt = words.filter(words.str.contains(shapes)).to_list()
    digits = {word: with_digits(["THE", word.upper()])[1].lower() for word in spelt}
    return words.replace(digits | {"junior": "jr", "senior": "sr"})


def _lengths(texts: pl.Series) -> Ints:
    return texts.str.len_bytes().to_numpy().astype(np.int32)


def _characters(texts: pl.Series) -> Ints:
    """For each text, a mask with a bit for each letter or digit that it holds."""
    lengths = _lengths(texts)
    codes = np.frombuffer(texts.str.join("").item().encode() + b" ", np.uint8)
    masks = np.bitwise_or.reduceat(_BIT.take(codes), np.cumsum(lengths) - lengths)
    return np.where(lengths > 0, masks, 0)
