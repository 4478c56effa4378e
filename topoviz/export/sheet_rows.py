"""A table as the rows of a worksheet's XML, a column at a time: openpyxl takes a second for 100,000 cells."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_BLOCK_CELLS = 500_000
_LONGEST_TEXT = 32_767
_EXACT = 1e15  # Excel keeps 15 digits, so a longer id is written as text
_NOT_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"


def cell_texts(values: Sequence[str] | pd.Series) -> pa.Array:
    """Texts as a cell can hold them: within Excel's length, and with a mark for each control character."""
    texts = pa.array(values, from_pandas=True).cast(pa.string())
    texts = texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts
    return pc.replace_substring_regex(pc.utf8_slice_codeunits(texts, 0, _LONGEST_TEXT), _NOT_XML, "\ufffd")


def sheet_rows(table: pd.DataFrame, spellings: Mapping[str, pd.Series], first: int) -> Iterator[bytes]:
    """Rows numbered from `first`. A cell that has a text in `spellings` is written as that text."""
    step = max(_BLOCK_CELLS // table.shape[1], 500)
    for start in range(0, len(table), step):
        block, cells = table.iloc[start : start + step], []
        for name, values in block.items():
            own = [_numbers(values.to_numpy()) if values.dtype.kind in "iuf" else _texts(values)]
            if name in spellings:
                own.insert(0, _texts(spellings[str(name)].iloc[start : start + step]))
            cells.append(pc.coalesce(*own, "<c/>"))
        numbers = pa.array(np.arange(len(block)) + first + start).cast(pa.string())
        yield "".join(_joined('<row r="', numbers, '">', *cells, "</row>").to_pylist()).encode()


def _numbers(values: np.ndarray) -> pa.Array:
    spelled = pa.array(values, from_pandas=True).cast(pa.string())
    cells = _joined("<c><v>", spelled, "</v></c>")
    as_text = np.isinf(values) if values.dtype.kind == "f" else np.abs(values) >= _EXACT
    return pc.if_else(as_text, _texts(spelled), cells) if as_text.any() else cells


def _texts(values: pd.Series) -> pa.Array:
    texts = cell_texts(values)
    for letter, entity in (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\r", "&#13;")):
        texts = pc.replace_substring(texts, letter, entity)
    return _joined('<c t="inlineStr"><is><t xml:space="preserve">', texts, "</t></is></c>")


def _joined(*parts: pa.Array | str) -> pa.Array:
    """Null where any part is."""
    return pc.binary_join_element_wise(*parts, "")
