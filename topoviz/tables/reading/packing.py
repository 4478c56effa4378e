"""A file's bytes, unpacked, and what kind of file they are. The name is never asked."""

import bz2
import gzip
import lzma
import zipfile
from pathlib import Path
from typing import IO, Literal, cast

from topoviz import limits
from topoviz._util.wording import listed
from topoviz.errors import InputError

_ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


def _first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(10)


def format_of(path: Path) -> Literal["text", "workbook", "parquet"]:
    limits.check_bytes(path.stat().st_size)
    start = _first_bytes(path)
    if start.startswith(_ZIP):
        with zipfile.ZipFile(path) as archive:
            limits.check_bytes(sum(part.file_size for part in archive.infolist()), "Unpacked, the file")
            return "workbook" if _WORKBOOK_PARTS & set(archive.namelist()) else "text"
    if start.startswith(_OLD_OFFICE):
        return "workbook"
    return "parquet" if start.startswith(b"PAR1\x15") else "text"


def unpack(path: Path) -> IO[bytes]:
    start = _first_bytes(path)
    if start.startswith(b"\x1f\x8b"):
        return cast(IO[bytes], gzip.open(path))
    if start.startswith(b"BZh") and start.endswith(b"1AY&SY"):
        return bz2.open(path)
    if start.startswith(b"\xfd7zXZ"):
        return lzma.open(path)
    if start.startswith(_ZIP):
        with zipfile.ZipFile(path) as archive:
            parts = [
                p for p in archive.infolist() if not p.is_dir() and not p.filename.startswith("__MACOSX")
            ]
            if "manifest.json" in archive.namelist():
                raise InputError("This is a saved model, not a table. Use Apply a model, or topoviz apply.")
            if len(parts) != 1:
                names = listed([part.filename for part in parts])
                raise InputError(f"The archive holds {names or 'no file'}. Unpack it and choose one table.")
            if parts[0].flag_bits & 1:
                raise InputError("The archive is protected by a password. Unpack it first.")
            return archive.open(parts[0])
    return path.open("rb")
