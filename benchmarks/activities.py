"""Seeded activities of company facilities, spelt as departments spell them."""

import numpy as np
import polars as pl

from benchmarks.harness import SHARED
from dqkit.dictionary import zip_codes

STREETS = "MAIN OAK MAPLE WASHINGTON LAKE HILL PARK CEDAR RIVER CHURCH MILL FRANKLIN UNION 2ND 14TH"
SUFFIXES = {"STREET": "ST.", "AVENUE": "AV", "ROAD": "RD.", "DRIVE": "DR", "BOULEVARD": "BLVD"}
WORDS = {"CORPORATION": "CORP", "LIMITED": "LTD.", "TECHNOLOGY": "TECH", "HOLDINGS": "HLDGS"}
AGENT = {"street": "1209 ORANGE STREET", "city": "Wilmington", "state": "DE", "zip": "19801"}


def facilities(count: int, seed: int = 0) -> pl.DataFrame:
    """Real names at made-up addresses. One in a hundred has the address of a registered agent."""
    random = np.random.default_rng(seed)
    names = pl.read_csv(SHARED / "data/match/company_names.csv")["name"]
    areas = zip_codes().filter("active").select("city", "state", "zip")
    street = pl.format(
        "{} {} {}",
        pl.Series(random.integers(1, 5000, count)),
        pl.Series(random.choice(STREETS.split(), count)),
        pl.Series(random.choice(list(SUFFIXES), count)),
    )
    table = areas.sample(count, with_replacement=True, seed=seed).with_columns(
        name=names.gather(random.permutation(max(count, len(names)))[:count] % len(names)),
        street=street,
        truth=pl.int_range(count),
    )
    at_agent = pl.col("truth") % 100 == 0
    return table.with_columns(
        pl.when(at_agent).then(pl.lit(value)).otherwise(name).alias(name)
        for name, value in AGENT.items()
    )


def activities(places: pl.DataFrame, count: int, seed: int = 0) -> pl.DataFrame:
    random = np.random.default_rng(seed)
    name, street, code = pl.col("name"), pl.col("street"), pl.col("zip")

    def without_a_letter(text: pl.Expr) -> pl.Expr:
        at = pl.lit(pl.Series(random.integers(5, 12, count)))
        return text.str.head(at) + text.str.slice(at + 1)

    edits = [
        (0.2, "name", name.str.replace_many(WORDS)),
        (0.1, "name", name.str.replace(r",? (INC|LLC|LTD|CORP)\.?$", "")),
        (0.03, "name", without_a_letter(name)),
        (0.2, "name", name.str.to_titlecase()),
        (0.3, "street", street.str.replace_many(SUFFIXES)),
        (0.02, "street", without_a_letter(street)),
        (0.05, "street", street + ", Suite 200"),
        (0.02, "city", without_a_letter(pl.col("city"))),
        (0.1, "zip", code.str.strip_chars_start("0")),
        (0.05, "zip", code + "-1234"),
        (0.005, "zip", pl.lit(None, pl.String)),
    ]
    table = places.sample(count, with_replacement=True, seed=seed)
    for share, column, edited in edits:
        chosen = pl.Series(random.random(count) < share)
        table = table.with_columns(pl.when(chosen).then(edited).otherwise(column).alias(column))
    return table.with_columns(activity_id=pl.format(f"A{seed}-{{}}", pl.int_range(count)))
