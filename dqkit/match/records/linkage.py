"""From scored pairs to clusters, by average linkage, so that a chain of near matches breaks."""

import heapq
from collections import defaultdict

import numpy as np

from dqkit.match.records.arrays import Floats, Ints, components, runs, spans

THRESHOLD = 0.5
LARGEST_COMPLETED = 200


def pairs_within(label: Ints) -> Ints:
    """Every pair inside each group, packed, for the smallest groups that fit a budget."""
    budget = 100_000 + 2 * len(label)
    order = np.argsort(label, kind="stable")
    starts, lengths = runs(label[order])
    sizes = np.arange(LARGEST_COMPLETED + 1)
    cost = np.bincount(lengths, minlength=len(sizes))[: len(sizes)] * sizes * (sizes - 1) // 2
    chosen = (lengths > 2) & (lengths <= sizes[np.cumsum(cost) <= budget].max())
    places, group = spans(starts[chosen], lengths[chosen])
    later, owner = spans(places + 1, (starts + lengths)[chosen][group] - places - 1)
    return np.sort(order[places[owner]] << 32 | order[later])


def link(size: int, left: Ints, right: Ints, score: Floats, sources: Ints | None) -> Ints:
    """Each record's cluster, named by its lowest record.

    A score of infinity joins a pair, and one of minus infinity keeps it apart.
    """
    good = score > THRESHOLD
    label = components(size, left[good], right[good])
    inside = label[left] == label[right]
    contested = np.zeros(size, bool)
    contested[label[left[inside & ~good]]] = True
    if sources is not None:
        keys = np.sort((label << 32 | sources)[sources > 0])
        contested[keys[1:][keys[1:] == keys[:-1]] >> 32] = True
    redo = inside & contested[label[left]]
    joins = _agglomerate(left[redo], right[redo], score[redo], sources)
    kept = good & ~redo
    return components(size, np.r_[left[kept], joins[:, 0]], np.r_[right[kept], joins[:, 1]])


def _agglomerate(left: Ints, right: Ints, score: Floats, sources: Ints | None) -> Ints:
    """The joins made by merging the two clusters with the best mean score, again and again."""
    links: dict[int, dict[int, tuple[float, int]]] = defaultdict(dict)
    queue = []
    for a, b, value in zip(left.tolist(), right.tolist(), score.tolist(), strict=True):
        links[a][b] = links[b][a] = (value, 1)
        if value > THRESHOLD:
            queue.append((-value, a, b))
    heapq.heapify(queue)
    held = {a: {int(sources[a])} - {0} if sources is not None else set() for a in links}
    joins = []
    while queue:
        mean, a, b = heapq.heappop(queue)
        total, count = links[a].get(b, (0, 1))
        if total / count != -mean or (held[a] & held[b] and total != np.inf):
            continue
        joins.append((a, b))
        if len(links[a]) < len(links[b]):
            a, b = b, a
        held[a] |= held.pop(b)
        for other, (total, count) in links.pop(b).items():
            del links[other][b]
            if other != a:
                before = links[a].get(other, (0, 0))
                total, count = total + before[0], count + before[1]
                links[a][other] = links[other][a] = (total, count)
                if total / count > THRESHOLD:
                    heapq.heappush(queue, (-total / count, a, other))
    return np.array(joins, np.int64).reshape(-1, 2)
