"""Bytes -> typed table -> matrix, and back to the user's units."""

from topoviz.tables.choices import ROLES, STEPS, Choices
from topoviz.tables.notes import Note
from topoviz.tables.preparation import Preparation, Prepared
from topoviz.tables.reading.options import ReadOptions
from topoviz.tables.reading.outcome import Reading
from topoviz.tables.reading.reader import read_file, read_table
from topoviz.tables.results import RESULT_COLUMNS, earlier_results, result_names
from topoviz.tables.roles import guess_roles
from topoviz.tables.scaling import SCALINGS
from topoviz.tables.transforms import TRANSFORMS
from topoviz.tables.typed import as_table

__all__ = [
    "RESULT_COLUMNS",
    "ROLES",
    "SCALINGS",
    "STEPS",
    "TRANSFORMS",
    "Choices",
    "Note",
    "Preparation",
    "Prepared",
    "ReadOptions",
    "Reading",
    "as_table",
    "earlier_results",
    "guess_roles",
    "read_file",
    "read_table",
    "result_names",
]
