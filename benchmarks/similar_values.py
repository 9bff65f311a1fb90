"""`dqkit.similar_pairs` at distance 2, beside `rapidfuzz.process.cdist` on all cores.

`cdist` is given the same list twice, so it computes half the matrix, and runs once per row of the
table, in blocks that fit in memory. Both must find the same pairs. The names are those of
`company_names.csv`; the URLs and the prefixed names are made from half of them, and the codes are
two letters and nine random digits. The million names are random mixtures of the real names' words,
measured as a whole process.
"""

import random
import sys
import time
from pathlib import Path

import numpy as np
import polars as pl
import rapidfuzz
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

import dqkit
from benchmarks.harness import SHARED, markdown, median_seconds, run_process

_BLOCK = 10_000


def measure(folder: Path, scale: float) -> str:
    names = pl.read_csv(SHARED / "data/match/company_names.csv")["name"].drop_nulls()
    names = names.unique(maintain_order=True).head(int(len(names) * scale))
    half, chance = names.gather_every(2), random.Random(1)
    inputs = {
        "Company names": names,
        "With a common prefix": "The International Society of " + half,
        "URLs": "https://www.example.org/" + half.str.replace_all(" ", "-") + "/index.html",
        "Codes": pl.Series([f"MD{chance.randrange(10**9):09}" for _ in half]),
    }
    rows = [(label, *_race(values.unique().sort().to_list())) for label, values in inputs.items()]
    peer = f"cdist (rapidfuzz {rapidfuzz.__version__})"
    table = markdown(["Values", "Distinct", "Pairs", "dqkit", peer, "Ratio (goal 20x)"], rows)
    return f"{table}\n\n{_million(folder, names, int(1_000_000 * scale))}"


def _race(values: list[str]) -> list[str]:
    found = dqkit.similar_pairs(values)
    ours = median_seconds(lambda: dqkit.similar_pairs(values))
    theirs, expected = 0.0, set()
    blocks = [values[start : start + _BLOCK] for start in range(0, len(values), _BLOCK)]
    for number, left in enumerate(blocks):
        for right in blocks[number:]:
            start = time.perf_counter()
            edits = cdist(
                left, right, scorer=Levenshtein.distance, score_cutoff=2, dtype="uint8", workers=-1
            )
            theirs += time.perf_counter() - start
            close = zip(*np.divmod(np.flatnonzero(edits <= 2), len(right)), strict=True)
            expected |= {(left[i], right[j]) for i, j in close if left[i] < right[j]}
    assert set(zip(found.left, found.right, strict=True)) == expected
    ratio = f"{theirs / ours:.0f}x"
    return [f"{len(values):,}", f"{len(found):,}", f"{ours:.2f} s", f"{theirs:.1f} s", ratio]


def _million(folder: Path, names: pl.Series, size: int) -> str:
    chance, words = random.Random(2), [name.split() for name in names]
    mixed = set(names)
    while len(mixed) < size:
        mixed.add(" ".join(chance.choice(words)[:1] + chance.choice(words)[1:]))
    pl.DataFrame({"name": sorted(mixed)}).write_parquet(folder / "names.parquet")
    script = (
        "import sys, dqkit, polars; dqkit.similar_pairs(polars.read_parquet(sys.argv[1])['name'])"
    )
    usage = run_process([sys.executable, "-c", script, folder / "names.parquet"])
    return f"{size:,} distinct names: {usage.seconds:.1f} s and {usage.gib:.2f} GiB (goal: 4 GiB)."
