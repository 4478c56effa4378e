"""The user's table and the matrix made from it, and how the two are kept in a run's folder."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import feather

from topoviz.analysis.archive import reading_archive, replacing, write_archive
from topoviz.analysis.settings import Source
from topoviz.tables import Prepared


@dataclass(frozen=True, eq=False)
class Data:
    table: pd.DataFrame
    written: pd.DataFrame  # cells as the file spells them, for the columns where `table` may differ
    prepared: Prepared
    source: Source
    notices: tuple[str, ...]

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        _write_table(folder / "table.arrow", self.table)
        _write_table(folder / "written.arrow", self.written)
        with replacing(folder / "matrix.npy") as file:
            np.save(file, self.prepared.matrix, allow_pickle=False)
        with replacing(folder / "data.zip") as file:
            manifest = {"source": asdict(self.source), "notices": self.notices}
            write_archive(file, manifest, {"kept": self.prepared.kept})

    @classmethod
    def open(cls, folder: Path) -> Data:
        """The large parts are mapped, not read, so this is quick at any size."""
        with reading_archive(folder / "data.zip", "This run's data") as (manifest, arrays):
            matrix = np.asarray(np.load(folder / "matrix.npy", mmap_mode="c", allow_pickle=False))
            return cls(
                _read_table(folder / "table.arrow"),
                _read_table(folder / "written.arrow"),
                Prepared(matrix, arrays["kept"], ()),
                Source(**manifest["source"]),
                tuple(manifest["notices"]),
            )


def _write_table(path: Path, table: pd.DataFrame) -> None:
    # NaN stays a value and each column one piece, which lets pandas use the mapped file in place.
    columns = {name: pa.array(column.values) for name, column in table.items()}
    with replacing(path) as file:
        feather.write_feather(pa.table(columns), file, "uncompressed", chunksize=max(len(table), 1))


def _read_table(path: Path) -> pd.DataFrame:
    return feather.read_table(path, memory_map=True).to_pandas(split_blocks=True)
