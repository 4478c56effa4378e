import pytest

from topoviz.tables import read_file


@pytest.fixture
def read(tmp_path):
    """Read text or bytes as a file that has no telling name."""

    def reading(content, **options):
        path = tmp_path / "upload"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(path, **options)

    return reading
