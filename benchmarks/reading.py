"""Times reading and preparing a table in each format, small and large: python -m benchmarks.reading"""

import gzip
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.markdown import publish, table
from topoviz.tables import Preparation, read_file

SMALL, LARGE = (1000, 20), (1_000_000, 20)
CASES = [
    *((form, SMALL) for form in ("CSV", "CSV, decimal commas", "aligned text", "gzip", "xlsx", "Parquet")),
    *((form, LARGE) for form in ("CSV", "CSV, 17 digits", "CSV, gaps", "CSV, decimal commas", "CSV, footer")),
    *((form, LARGE) for form in ("gzip", "Parquet")),
    ("aligned text", (100_000, 20)),
    ("CSV, currency", (100_000, 20)),
    ("xlsx", (20_000, 20)),
    ("CSV", (5_000_000, 20)),
    ("CSV", (200, 50_000)),
]
DISTINCT_ROWS = 100_000  # longer files repeat these, which spares most of the time to write them


def write(path: Path, form: str, shape: tuple[int, int]) -> None:
    values = np.random.default_rng(0).normal(0, 10, (min(shape[0], DISTINCT_ROWS), shape[1]))
    values = values if "17 digits" in form else values.round(4)
    names, repeats = [f"x{column}" for column in range(shape[1])], shape[0] // len(values)
    if form == "Parquet":
        pd.DataFrame(np.tile(values, (repeats, 1)), columns=names).to_parquet(path)
    elif form == "xlsx":
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        for row in [names, *values.tolist()]:
            sheet.append(row)
        book.save(path)
    else:
        values[(values > 20) & ("gaps" in form)] = np.nan
        text = pa.BufferOutputStream()
        pyarrow.csv.write_csv(pa.table(list(values.T), names), text)
        header, rows = text.getvalue().to_pybytes().replace(b"nan", b"NA").split(b"\n", 1)
        header, rows = respell(header, form), respell(rows, form)
        with gzip.open(path, "wb", 1) if form == "gzip" else path.open("wb") as file:
            file.writelines([header, b"\n", *[rows] * repeats, b"Source: generated\n" * ("footer" in form)])


def respell(text: bytes, form: str) -> bytes:
    if "decimal commas" in form:
        return text.replace(b",", b";").replace(b".", b",")
    if "currency" in form and not text.startswith(b'"'):
        return text.replace(b",", b",$")
    return text.replace(b",", b"   ") if "aligned" in form else text


def measure(path: Path, shape: tuple[int, int]) -> list[str]:
    start = time.perf_counter()
    found = read_file(path).table
    read = time.perf_counter()
    matrix = Preparation.fit(found).transform(found).matrix
    prepared = time.perf_counter()
    assert matrix.shape == shape
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return [
        f"{path.stat().st_size / 1e6:,.1f}",
        f"{read - start:.2f}",
        f"{prepared - read:.2f}",
        f"{peak / 1e6:,.0f}",
    ]


def main() -> None:
    rows = []
    # A fresh process for each step, so that the peak of memory is that step's own.
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
        path = Path(folder) / "table"
        for form, shape in CASES:
            fresh.submit(write, path, form, shape).result()
            rows.append([form, "{:,} × {:,}".format(*shape), *fresh.submit(measure, path, shape).result()])
    publish(
        "reading",
        "formats",
        table(["format", "rows × columns", "MB", "read (s)", "prepare (s)", "peak memory (MB)"], rows),
    )


if __name__ == "__main__":
    main()
