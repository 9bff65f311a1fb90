"""How many of the pairs that show one pattern of agreement can be duplicates.

Weights alone take neighbours, relatives and sister products for duplicates, because those agree
in many fields at once. But duplicates mostly keep their names. So where few pairs agree in
everything and many agree in all but the name, those many are look-alikes.
"""

import numpy as np

from dqkit.match.records.arrays import Flags, Floats, Ints
from dqkit.match.records.fields import Field
from dqkit.match.records.levels import Level
from dqkit.match.records.pairs import Pairs
from dqkit.match.records.roles import Kind

# How the fields other than the name agree. CROWDED is agreement on values that many things share.
UNKNOWN, AGREES, CROWDED, HALF, LITTLE, AGAINST = range(6)
SHAPE = (len(Level), len(Level), 6)  # name, proof, the rest
COUNT = int(np.prod(SHAPE))
_NAME, _PROOF, _REST = np.unravel_index(np.arange(COUNT), SHAPE)
SAME_NAME: Flags = (_NAME == Level.SAME) | (_NAME == Level.CLOSE)
PLAIN: Flags = SAME_NAME & (_PROOF <= Level.CLOSE) & (_REST < HALF)
CONFIRMED: Flags = PLAIN & (_REST > UNKNOWN)
_PROVEN: Flags = (_PROOF == Level.SAME) | (_PROOF == Level.CLOSE)

# By level: the most duplicates that can show it, for each plain duplicate.
_BY_NAME = np.array([0.1, 1, 1, 1, 0.6, 0.2, 0.03, 0])
_BY_PROOF = np.array([2, 2, 1, 0.6, 0.2, 0.2, 0.04, 0.04])
# By level of the name: look-alikes to reckon with before any is seen, so small tables stay wary.
_WARINESS = np.array([10, 3, 3, 3, 10, 20, 20, 20])
# The same for pairs that have nothing but a name in common.
_NAME_ALONE = 8
_SMALL = 200
_NEW_NAMES = {Level.ALIKE: 0.3, Level.DIFFERENT: 0.05}
_RELATIVE = 0.3


def pattern_of(pairs: Pairs, crowded: Flags) -> Ints:
    share, stayed = pairs.share, ~pairs.moved
    agrees = (share >= 0.6) & stayed
    rest = np.select(
        [
            np.isnan(share),
            (agrees | pairs.same_street) & ~crowded,
            agrees,
            share >= 0.35,
            share >= 0.15,
        ],
        np.array([UNKNOWN, AGREES, CROWDED, HALF, LITTLE], np.int16),
        np.int16(AGAINST),
    )
    pattern: Ints = (pairs.name.astype(np.int16) * SHAPE[1] + pairs.proof) * SHAPE[2] + rest
    return pattern


def allowed_shares(seen: Floats, name: Field) -> Floats:
    """Given how many pairs of each pattern look like duplicates, the share that can be."""
    grid, records = seen.reshape(SHAPE).copy(), len(name.ids)
    of_people = name.role.kind == Kind.PERSON
    named = grid[Level.SAME] + grid[Level.CLOSE]
    bound = _BY_PROOF[:, None] * (seen[PLAIN].sum() + 3)
    # Where birth dates are often mistyped, some are wholly wrong too.
    bound[Level.DIFFERENT] = max(bound[Level.DIFFERENT, 0], named[Level.CLOSE].sum() / 2)
    # A small table may well have no plain duplicate. A large one without any has few others.
    doubt = np.where(SAME_NAME.reshape(SHAPE) | (records <= _SMALL), 3, 1)
    room = _spoilt_names(grid, of_people)[:, None, None] * np.minimum(named + doubt, bound)
    grid[Level.SAME] = grid[Level.CLOSE] = named
    wariness = np.maximum(
        _WARINESS[_NAME], _NAME_ALONE * ((_REST >= LITTLE) & (_PROOF == Level.BLANK))
    )
    allowed: Floats = (room.ravel() / (grid.ravel() + wariness)).clip(max=1)
    if of_people:
        # Where there are households, some of their members have the same name.
        relatives, namesakes = (
            grid[Level.ALIKE, Level.DIFFERENT].sum(),
            named[Level.DIFFERENT].sum(),
        )
        allowed[SAME_NAME & (_PROOF == Level.DIFFERENT)] *= max(
            1 - 0.1 * relatives / (namesakes + 1), 0.2
        )
        unproven = (_NAME >= Level.ALIKE) & ~_PROVEN
        allowed[unproven] = allowed[unproven].clip(max=_RELATIVE)
    if name.is_catalogue:
        allowed[_PROVEN] = np.maximum(allowed, seen / (seen + 3))[_PROVEN]
    return allowed


def across_sources(allowed: Floats, across: Floats, within: Floats) -> Floats:
    """Pairs from one source are never duplicates, so they measure how common look-alikes are."""
    measured = (across - within + 4 * allowed) / (across + 4)
    return np.where(allowed > 0, measured.clip(0, 1), 0)


def _spoilt_names(grid: Floats, of_people: bool) -> Floats:
    """By level, how often duplicates' names show it: no more than where all else agrees."""
    best = grid[:, : Level.PART, AGREES].sum(axis=1)
    spoilt: Floats = np.minimum(
        _BY_NAME, 1.5 * (best + 3) / (best[Level.SAME] + best[Level.CLOSE] + 3)
    )
    spoilt[[Level.SAME, Level.CLOSE]] = 1
    # Each step away takes one more change, but a person's surname changes all at once.
    for level, step in ((Level.ALIKE, 0.7), (Level.FAINT, 0.4), (Level.DIFFERENT, 0.2)):
        floor = _NEW_NAMES.get(level, 0) * of_people
        spoilt[level] = min(spoilt[level], max(step * spoilt[level - 1], floor))
    return spoilt
