"""The record of a training."""

from __future__ import annotations

import math
from dataclasses import asdict, dataclass, field, replace
from typing import Any


@dataclass
class Run:
    """One pass along the schedule, with a value for each epoch."""

    phase: str  # "ordering", "monitoring" or "final"
    ranges: list[float] | None  # None for a method without a neighbourhood range
    dataload_sd: list[float] = field(default_factory=list)
    stop: int | None = None  # the index of the epoch at which this run found, or made, the stop


@dataclass
class History:
    """Every run so far. All SDs are in rows of the monitored sample, so that they share an axis."""

    reference_sd: float  # what chance alone leaves when all neurons are equally likely to win
    sample_rows: int | None = None  # how many rows the monitoring runs used, if not all
    runs: list[Run] = field(default_factory=list)
    # From UDL's knee to where the curve goes flat: two ranges, or epochs from 1 if the method has no range.
    window: list[float] | None = None
    # If a stop was chosen with pooled kernels: over how many times its range each frame pools their radii.
    pooling: float = 0.0

    @property
    def monitoring_runs(self) -> list[Run]:
        return [run for run in self.runs if run.phase == "monitoring"]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> History:
        return replace(cls(**stored), runs=[Run(**run) for run in stored["runs"]])


def equiprobable_sd(n_rows: int, n_neurons: int) -> float:
    """The SD of a multinomial count with equal probabilities."""
    return math.sqrt(n_rows / n_neurons * (1 - 1 / n_neurons))
