"""Parquet files, whose columns come typed."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from topoviz import limits
from topoviz.errors import InputError
from topoviz.tables.typed import as_table


def read_parquet(path: Path, most_cells: int | None) -> tuple[pd.DataFrame, pd.DataFrame, bool]:
    """The table, the text of the columns that floats would round, and whether rows were left unread."""
    try:
        with pq.ParquetFile(path) as file:
            meta = file.metadata
            limits.check_shape(meta.num_rows, meta.num_columns)
            unpacked = sum(meta.row_group(group).total_byte_size for group in range(meta.num_row_groups))
            limits.check_bytes(unpacked, "Unpacked, the file")
            if not meta.num_rows or not meta.num_columns:
                raise InputError("The file has no rows of data.")
            partial = most_cells is not None and meta.num_rows > (
                rows := max(20, most_cells // meta.num_columns)
            )
            stored = pa.Table.from_batches([next(file.iter_batches(rows))]) if partial else file.read()
        table = as_table(stored.to_pandas())
    except pa.ArrowException as error:
        raise InputError(f"The Parquet file is damaged or was cut short ({error}).") from None
    exact = {
        name: column.cast(pa.string()).fill_null("").to_pandas()
        for name, column in zip(stored.column_names, stored.columns, strict=True)
        if name in table
        and (pa.types.is_decimal(column.type) or (pa.types.is_integer(column.type) and column.null_count))
    }
    return table, pd.DataFrame(exact, index=table.index), partial
