"""A small file of each format, as bytes."""

import gzip
import io
import tempfile
from pathlib import Path

import flowio
import numpy as np
import openpyxl
import pandas as pd
import pyreadstat

TABLE = pd.DataFrame({"name": [f"r{at}" for at in range(12)], "a": np.arange(12) / 4, "b": [3, 1, 2] * 4})
ARFF = """% a remark, with a comma
@RELATION\t'spare parts'
@ATTRIBUTE 'long side' NUMERIC
@attribute\tcount integer
@attribute made date "yyyy-MM-dd"
@attribute note string
@attribute grade{1,2}
@DATA
1.5,2,"2024-01-31",'big, red',1
% another
?,3,"2024-02-01",small,2
{0 2.5, 2 2024-02-02, 3 x}
"""
ORANGE = "a\tb\tnote\tsick\nc\tc\ts\td\n\ti\tmeta\tclass\n" + "1.5\t2\tx\t0\n2.5\t7\ty\t1\n" * 3


def workbook(rows, merged=(), formats=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    for column, shown_as in (formats or {}).items():
        for cell in book.active[column]:
            cell.number_format = shown_as
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def written_by(write, table, **options):
    with tempfile.TemporaryDirectory() as folder:
        write(table, path := Path(folder, "table"), **options)
        return path.read_bytes()


def fcs(events, channels, markers=None, **keywords):
    flowio.create_fcs(saved := io.BytesIO(), np.ravel(events).tolist(), channels, markers, keywords)
    return saved.getvalue()


def every_format():
    text = TABLE.to_csv(index=False)
    labels = {"variable_value_labels": {"b": {1: "low", 2: "middle", 3: "high"}}}
    return {
        "csv": (text + "Total,16.5,24\n").encode(),
        "spelled": 'Title\n\nid;x;y\n;mg;%\nA;<0,5;3k\nB;1,5;"1,2M"\nTotal;2;9\nC;10+;€4\n'.encode("cp1252"),
        "utf-16": text.encode("utf-16"),
        "gzip": gzip.compress(text.encode(), mtime=0),
        "xlsx": workbook([list(TABLE), *TABLE.to_numpy().tolist()], ["A2:A4"], {"C": "000"}),
        "parquet": TABLE.assign(raw=b"\xff", vector=[[1.0, 2.0]] * 12).to_parquet(),
        "spss": written_by(pyreadstat.write_sav, TABLE, **labels),
        "stata": written_by(pyreadstat.write_dta, TABLE, **labels),
        "fcs": fcs(TABLE[["a", "b"]], ["FL1", "FL2"], spillover="2,FL1,FL2,1,0.1,0.2,1"),
        "arff": ARFF.encode(),
        "orange": ORANGE.encode(),
        "som_pak": b"2 hexa 3 1 bubble\n#n long wide\n1.5 2 big\n3 x\n5 6 small\n",
        "lrn": b"% 2\n% 3\n% 9\t1\t3\n% Key\tC1\tCls\n1\t0.5\t1\n2\t1.5\t2\n",
    }
