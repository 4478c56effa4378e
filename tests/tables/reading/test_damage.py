"""A damaged file gives a table or an InputError, and nothing else."""

import os

import pytest

from support.mutations import damaged
from support.sample_files import every_format
from topoviz.errors import InputError

FILES = every_format()


@pytest.mark.filterwarnings("ignore::UserWarning")  # from the formats' libraries
@pytest.mark.parametrize("form", FILES)
def test_a_damaged_table(read, form):
    whole, noticed = read(FILES[form]).table, 0
    for seed in range(int(os.environ.get("MUTATIONS", 15))):
        try:
            noticed += not read(damaged(FILES[form], seed)).table.equals(whole)
        except InputError as error:
            assert str(error).endswith((".", "?"))
            noticed += 1
    assert noticed
