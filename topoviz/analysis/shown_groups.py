"""The groups that every view shows, whether they were found, cut as segments or edited."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

Kind = Literal["found", "segments", "edited"]
Noun = Literal["group", "segment"]


@dataclass(frozen=True, eq=False)
class ShownGroups:
    """Each row's group is in `Placements.group`. Only found groups have valleys between them."""

    kind: Kind
    noun: Noun  # edited segments are still called segments
    names: list[str]  # all different, so that an export's names tell the groups apart
    neuron_labels: np.ndarray  # (neurons,): -1 at a hole
    markers: np.ndarray  # (groups,): the neuron that carries each number. Of a found group, its mode
    tentative: np.ndarray  # (groups,): never true unless the groups were found

    @property
    def are_found(self) -> bool:
        return self.kind == "found"

    def __len__(self) -> int:
        return len(self.names)
