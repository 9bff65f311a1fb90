"""A short cut for small batches: a spelling that the registry knows needs no matching.

Where a batch brings nothing new to a place, only the companies that it names are read, however
crowded the place is.
"""

import polars as pl
import sqlalchemy as sa

from dqkit.registry import identity, schema
from dqkit.registry.store import Store

_STANDARD = ["place", "name", "street"]
_MOST = 5000


def find_twins(store: Store, spellings: pl.DataFrame) -> pl.DataFrame:
    """The `company_id` of each standard spelling, at the places where all of them are known."""
    table = schema.spellings.c
    wanted = spellings.select(_STANDARD).drop_nulls("place").unique()
    wanted = wanted if wanted.height <= _MOST else wanted.clear()
    query = sa.select(*table[*_STANDARD, "company_id"])
    query = query.where(table.name.in_(wanted["name"].to_list()), table.answers.is_(None))
    found = store.read_by(query, table.place, wanted["place"]).unique()
    # Twins that a reviewer has parted do not tell where a further one belongs.
    found = found.filter(pl.len().over(_STANDARD) == 1)
    wanted = wanted.join(found, _STANDARD, "left", nulls_equal=True)
    return wanted.filter(pl.col("company_id").is_not_null().all().over("place"))


def join_twins(
    store: Store, spellings: pl.DataFrame, stored: pl.DataFrame, twins: pl.DataFrame
) -> None:
    """Store whole companies' `spellings`, of which the new ones go where their twins are."""
    spellings = spellings.join(twins, _STANDARD, "left", nulls_equal=True, suffix="_twin")
    spellings = spellings.with_columns(
        pl.col("company_id", "home_id").fill_null(pl.col("company_id_twin"))
    )
    companies = store.rows_by(schema.companies.c.id, stored["company_id"])
    store.save(schema.companies, identity.company_records(spellings), companies)
    store.save(schema.spellings, spellings, stored)
