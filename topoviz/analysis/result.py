"""The result of one run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics.cluster import contingency_matrix

from topoviz._util.files import replacing
from topoviz.analysis.archive import reading_archive, write_archive
from topoviz.analysis.coded_splits import coded_split_questions
from topoviz.analysis.contrast import Difference, contrast
from topoviz.analysis.data import Data
from topoviz.analysis.grouped import GroupedRows
from topoviz.analysis.headline import describe_groups, describe_training
from topoviz.analysis.model import Model, Placements
from topoviz.analysis.model_format import pack, prefixed, under, unpack
from topoviz.analysis.summaries import row_names, separation
from topoviz.geometry.sammon import sammon
from topoviz.maps.base import TopographicMap
from topoviz.quality import assess

_RESULT_FILE = "result.zip"


@dataclass(frozen=True, eq=False)
class Analysis(GroupedRows):
    """The grouped rows, with their summaries, the measures of their map, and the edits."""

    sammon: np.ndarray  # (neurons, 2)
    quality: dict[str, float]

    @classmethod
    def of(cls, data: Data, model: Model, sammon_start: np.ndarray | None = None) -> Analysis:
        """Place the rows on a trained model, and measure the map."""
        fitted = model.finder.map_
        positions, stress = sammon(fitted.weights_, fitted.lattice_, sammon_start)
        quality = asdict(assess(data.prepared.matrix, fitted.weights_, fitted.lattice_, fitted.alive_))
        return cls(data, model, model.place(data.prepared), positions, {**quality, "sammon_stress": stress})

    @cached_property
    def notices(self) -> tuple[str, ...]:
        """All that was guessed or left out, the questions first. A `Note` among them can be acted on."""
        return (*coded_split_questions(self), *self.data.notices)

    @cached_property
    def contrasts(self) -> list[list[Difference]]:
        """For each group, the columns that set it apart, the most telling first."""
        return [contrast(self, self.group_rows(group)) for group in range(len(self.group_names))]

    @cached_property
    def separation(self) -> pd.Series:
        """For each trained column, highest first: the share of its variance that the groups explain."""
        return separation(self)

    @cached_property
    def headline_parts(self) -> tuple[str, str]:
        """What was found, and how the training went."""
        training = describe_training(self.map, self.quality["topographic_error"])
        return describe_groups(self.finder, len(self.rows)), training

    @property
    def headline(self) -> str:
        return " ".join(self.headline_parts)

    def row_names(self, rows: Sequence[int] | np.ndarray) -> list[str]:
        return row_names(self.table, self.preparation.row_name, self.rows.index[np.asarray(rows, int)])

    def renamed(self, group: int, name: str) -> Analysis:
        return replace(self, model=self.model.renamed(group, name))

    def regrouped(self, n_groups: int | None) -> Analysis:
        """Finer or coarser groups on the same map. None goes back to those that the data supports."""
        settings = replace(self.settings, n_groups=n_groups)
        model = replace(self.model, settings=settings, finder=self.finder.regroup(n_groups))
        return replace(self, model=model, rows=model.place(self.data.prepared))

    def with_map(self, fitted: TopographicMap) -> Analysis:
        """The result of taking another frame of this run's timeline."""
        settings = replace(self.settings, frame=int(fitted.stop_frame_), n_groups=None)
        finder = settings.build_finder().fit_map(fitted, self.matrix)
        model = replace(self.model, settings=settings, finder=finder, names={})
        shared = contingency_matrix(self.rows.group, finder.labels_)
        # A name follows its group if most of the rows stay together, and make up most of their new group.
        kept = (2 * shared > shared.sum(axis=0)) & (2 * shared > shared.sum(axis=1, keepdims=True))
        olds, news = np.unique(self.rows.group), np.unique(finder.labels_)
        for old, new in zip(olds[kept.nonzero()[0]], news[kept.nonzero()[1]], strict=True):
            model = model.renamed(new, self.model.given_names.get(old, ""))
        return Analysis.of(self.data, model, self.sammon)

    def save(self, folder: str | Path) -> None:
        self.data.save(Path(folder))
        self.update(folder)

    def update(self, folder: str | Path) -> None:
        """Take the place of a saved analysis of the same table, in one atomic write."""
        manifest, arrays = pack(self.model)
        arrays |= prefixed("rows", vars(self.rows)) | {"sammon": self.sammon}
        with replacing(Path(folder) / _RESULT_FILE) as file:
            write_archive(file, {**manifest, "quality": self.quality}, arrays)

    @classmethod
    def open(cls, folder: str | Path) -> Analysis:
        data = Data.open(Path(folder))
        with reading_archive(Path(folder) / _RESULT_FILE, "This run's result") as (manifest, arrays):
            model, rows = Model(**unpack(manifest, arrays)), Placements(**under("rows", arrays))
            model.finder.labels_ = rows.group
            return cls(data, model, rows, arrays["sammon"], manifest["quality"])
