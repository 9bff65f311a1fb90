"""Splink, set up as its quick start does it, for the matching benchmarks."""

import logging
import sys
from dataclasses import dataclass

import polars as pl

THRESHOLD = 0.9


@dataclass
class Setup:
    """What Splink has to be told about a table. Each list of columns is one blocking rule."""

    fuzzy: list[str]
    codes: list[str]
    exact: list[str]
    blocks: list[list[str]]
    certain: list[str]


def _start(column: str) -> str:
    return f"substr({column}, 1, 5)"


SETUPS = {
    "restaurant": Setup(
        ["name", "addr"],
        ["phone"],
        ["city", "type"],
        [["phone"], [_start("name")], [_start("addr")]],
        ["name", "phone"],
    ),
    "cora": Setup(
        ["title", "author", "venue"],
        ["pages"],
        ["year", "volume"],
        [[_start("title")], [_start("author")]],
        ["title", "year"],
    ),
    "chicago": Setup(
        ["name", "address"],
        ["phone"],
        ["zip"],
        [["phone"], [_start("address")], ["name"]],
        ["address", "phone"],
    ),
    "sec_companies": Setup(
        ["name", "address"], ["zip"], ["city", "state"], [[_start("name")], ["address"]], ["name"]
    ),
    "people": Setup(
        ["first_name", "surname", "street"],
        ["born", "zip", "phone"],
        ["city"],
        [
            ["first_name", "surname"],
            ["phone"],
            ["born", "surname"],
            ["born", "first_name"],
            ["born", "zip"],
            ["street", "first_name"],
        ],
        ["first_name", "surname", "born"],
    ),
}


def splink_clusters(table: pl.DataFrame, setup: Setup) -> pl.Series:
    """A cluster for each row. Splink gets the text in lower case and without punctuation."""
    import splink.comparison_library as compare
    from splink import DuckDBAPI, Linker, SettingsCreator, block_on

    logging.disable(logging.WARNING)
    tidy = pl.all().str.to_lowercase().str.replace_all(r"[^\w ]", "").str.strip_chars()
    rows = table.select(tidy.replace("", None)).with_row_index("unique_id")
    blocks = [block_on(*columns) for columns in setup.blocks]
    comparisons = [
        *(compare.JaroWinklerAtThresholds(name, [0.9, 0.7]) for name in setup.fuzzy),
        *(compare.LevenshteinAtThresholds(name, 1) for name in setup.codes),
        *(compare.ExactMatch(name) for name in setup.exact),
    ]
    settings = SettingsCreator(
        link_type="dedupe_only",
        comparisons=[each.configure(term_frequency_adjustments=True) for each in comparisons],
        blocking_rules_to_generate_predictions=blocks,
    )
    linker = Linker(DuckDBAPI().register(rows.to_arrow()), settings)
    training = linker.training
    training.estimate_probability_two_random_records_match([block_on(*setup.certain)], recall=0.7)
    training.estimate_u_using_random_sampling(max_pairs=1e6, seed=0)
    for block in blocks[:2]:
        training.estimate_parameters_using_expectation_maximisation(block)
    pairs = linker.inference.predict(threshold_match_probability=THRESHOLD)
    clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(pairs, THRESHOLD)
    return (
        clusters.as_duckdbpyrelation()
        .select("unique_id, cluster_id")
        .pl()
        .sort("unique_id")["cluster_id"]
    )


if __name__ == "__main__":
    name, source, target = sys.argv[1:]
    splink_clusters(pl.read_parquet(source), SETUPS[name]).to_frame().write_parquet(target)
