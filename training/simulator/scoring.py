"""Compares tracks with a true lineage."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .arrays import Labels
from .lineages import Lineages


class Link(NamedTuple):
    """Into the cell that has this track's number in this frame."""

    frame: int
    track: int
    is_wrong: bool


@dataclass
class Score:
    links: list[Link]
    # Cells that start a track, though they or their mothers were found before.
    missing: int
    tracks: int
    true_tracks: int

    def errors(self) -> int:
        return self.missing + sum(link.is_wrong for link in self.links)


def true_labels_of(found: Labels, truth: Labels) -> dict[int, int]:
    """For each found cell, the true one that covers most of it; 0 if that is less than a fifth."""
    pairs, counts = np.unique(found[found > 0].astype(np.int64) << 32 | truth[found > 0], return_counts=True)
    best: dict[int, int] = {}
    for pair in pairs[np.argsort(counts * np.where(pairs & 0xFFFFFFFF, 4, 1))].tolist():
        best[pair >> 32] = pair & 0xFFFFFFFF
    return best


def score(found: Labels, parents: dict[int, int], truth: Lineages) -> Score:
    """A link is right if it stays in one true cell, or leads from a mother to her daughter."""
    links, missing = [], 0
    latest: dict[int, int] = {}
    seen: set[int] = set()
    for frame, (labels, true_labels) in enumerate(zip(found, truth.labels, strict=True)):
        now = true_labels_of(labels, true_labels)
        for track, own in now.items():
            before = latest.get(track, latest.get(parents.get(track, 0)))
            wanted = {own, truth.mothers.get(own, 0)} - {0}
            if before is not None:
                links.append(Link(frame, track, before not in wanted or (before != own and own in seen)))
            elif wanted & seen:
                missing += 1
        latest |= now
        seen |= set(now.values())
    shown = set(np.unique(truth.labels).tolist()) - {0}
    # A mother that buds goes on under a new number.
    litters = Counter(truth.mothers[label] for label in shown if truth.mothers[label])
    buds = sum(count for mother, count in litters.items() if outlives_a_daughter(truth, mother))
    return Score(links, missing, len(latest), len(shown) + buds)


def outlives_a_daughter(truth: Lineages, mother: int) -> bool:
    daughter = min(label for label, own in truth.mothers.items() if own == mother)
    return any(mother in labels and daughter in labels for labels in truth.labels)
