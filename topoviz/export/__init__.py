"""Pure functions from an analysis to a file."""

from topoviz.export.handover import FILES, write_files
from topoviz.export.rows import placed_rows, write_rows

__all__ = ["FILES", "placed_rows", "write_files", "write_rows"]
