"""The registry's tables, as the newest migration leaves them.

An activity points to a spelling, which is a name and address exactly as typed, and a spelling
points to its company. A merge therefore touches spellings only.
"""

import sqlalchemy as sa

VERSION = "0001"
VERSION_TABLE = "registry_version"

FIELDS = ("name", "street", "city", "state", "zip")
TYPED = tuple(f"typed_{field}" for field in FIELDS)

AWAITING, CLEANSED, MERGED, EMPTY = "AWAITING_CLEANSING", "CLEANSED", "MERGED", "NO_ACTIVITIES"

metadata = sa.MetaData()


def _id(name: str = "id") -> sa.Column[int]:
    return sa.Column(name, sa.Integer, primary_key=True, autoincrement=False)


def _texts(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text) for name in names]


def _numbers(*names: str) -> list[sa.Column[int]]:
    return [sa.Column(name, sa.Integer) for name in names]


settings = sa.Table(
    "registry_settings", metadata, sa.Column("name", sa.Text, primary_key=True), *_texts("value")
)
batches = sa.Table(
    "registry_batches",
    metadata,
    _id(),
    *_texts("source", "file", "digest", "at"),
    *_numbers("rows", "added", "corrected", "disqualified"),
    sa.Index("registry_batches_by_digest", "digest"),
)
activities = sa.Table(
    "registry_activities",
    metadata,
    *_texts("source", "activity_id"),
    *_numbers("spelling_id", "batch_id", "row"),
    *_texts("fields"),  # the batch's other columns, as JSON
    sa.Index("registry_activities_by_id", "source", "activity_id", unique=True),
    sa.Index("registry_activities_by_spelling", "spelling_id"),
)
superseded = sa.Table(
    "registry_superseded",
    metadata,
    *_texts("source", "activity_id", *TYPED, "fields"),
    *_numbers("batch_id", "row"),
    *_texts("reason"),
)
spellings = sa.Table(
    "registry_spellings",
    metadata,
    _id(),
    *_texts(*TYPED, *FIELDS),
    *_texts("fault"),  # what is wrong with the record itself, whatever the rules say
    *_texts("reason"),  # why it is disqualified; then it has neither place nor company
    *_texts("place"),  # ZIP and house number: only spellings of one place are compared
    *_numbers("activities", "company_id"),
    *_numbers("home_id"),  # the company that it first had, whose id it takes along in a split
    *_numbers("answers"),  # for a cleansing service's answer, the spelling that was asked about
    *_texts("amended"),  # the fields that this answer changed
    sa.Index("registry_spellings_by_place", "place"),
    sa.Index("registry_spellings_by_company", "company_id"),
)
companies = sa.Table(
    "registry_companies",
    metadata,
    _id(),
    *_texts(*FIELDS, "status", "name_key", "place"),
    *_numbers("activities", "spellings", "merged_into"),
)
doubts = sa.Table(
    "registry_doubts",
    metadata,
    _id("spelling_id"),
    _id("other_id"),
    *_texts("reason"),
)
decisions = sa.Table(
    "registry_decisions",
    metadata,
    _id(),
    *_numbers("spelling_id", "other_id", "same"),
    *_texts("at"),
    sa.Index("registry_decisions_by_spelling", "spelling_id"),
)
events = sa.Table(
    "registry_events",
    metadata,
    _id(),
    *_texts("at", "kind", "cause"),  # a `merge` of company into other, or a `split` from other
    *_numbers("company_id", "other_id", "activities", "other_activities"),
    *_texts("spellings", "other_spellings"),  # each side's spelling ids, with spaces between
    sa.Index("registry_events_by_company", "company_id"),
)
