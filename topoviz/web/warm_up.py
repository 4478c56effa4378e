"""Importing this loads the code and compiled kernels that jobs need, so that no job waits for them.

Run as a script, it compiles the kernels of every method, as the image's build does.
"""

# ruff: noqa: E402
import gc

gc.disable()  # during the imports, which then take a quarter less time

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import topoviz.web.shell  # noqa: F401  (the pages, and with them every task)
from topoviz.analysis import Analysis, Settings, analyse
from topoviz.datasets import DATASETS
from topoviz.maps.registry import METHODS
from topoviz.tables import read_file
from topoviz.web.failures import explain

gc.freeze()
gc.enable()


def rehearse(method: str | None = None, columns: int = 4, gaps: bool = False) -> None:
    """Take a small table from its file to a stored result."""
    rows = np.random.default_rng(0).normal(size=(120, columns)) + 6 * (np.arange(120)[:, None] % 2)
    if gaps:
        rows[::7, 0] = np.nan
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        pd.DataFrame(rows).add_prefix("x").to_csv(Path(folder, "table.csv"), index=False)
        analyse(read_file(Path(folder, "table.csv")), Settings(method=method, shape=(4, 4))).save(folder)
        Analysis.open(folder)


if __name__ == "__main__":
    for name in METHODS:
        rehearse(name)
        rehearse(name, gaps=True)
        rehearse(name, columns=200)
else:
    try:
        with threadpool_limits(1):  # a process that has started OpenMP's threads hangs its forks
            rehearse()
            DATASETS["mfeat"].load()
    except Exception as error:  # jobs can do without, and will meet and report the cause themselves
        explain(error)
    gc.freeze()  # or each fork's first collection would copy every page
