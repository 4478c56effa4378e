"""Damaged copies of files, the same for the same seed."""

import io
import json
import random
import zipfile
from typing import Any

_WRONG_VALUES = [None, -1, 1e308, 2**70, "x", "", [], {}, [[]], [None], {"x": None}, True, float("nan")]


def damaged(content: bytes, seed: int) -> bytes:
    """A zip's checksums catch most damage, so mostly a member is damaged and packed anew."""
    rng = random.Random(seed)
    if not content.startswith(b"PK") or rng.random() < 0.3:
        return _damaged_bytes(content, rng)
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(packed := io.BytesIO(), "w") as new:
        names = old.namelist()
        chosen = "manifest.json" if "manifest.json" in names and rng.random() < 0.5 else rng.choice(names)
        for name in names:
            member = old.read(name)
            if name == chosen and name.endswith(".json"):
                member = json.dumps(_damaged_value(json.loads(member), rng)).encode()
            elif name == chosen:
                member = _damaged_bytes(member, rng)
            new.writestr(name, member)
    return packed.getvalue()


def _damaged_bytes(content: bytes, rng: random.Random) -> bytes:
    changed = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 6])):
        at = rng.randrange(len(changed) + 1)
        match rng.choice(["set", "set", "set", "sign", "insert", "delete", "zeros", "cut"]):
            case "set":
                changed[at : at + 1] = rng.randbytes(1)
            case "sign":
                changed[at : at + 1] = [rng.choice(b"\0\xff\n\"',;<(9-")]
            case "insert":
                changed[at:at] = rng.randbytes(rng.randint(1, 4))
            case "delete":
                del changed[at : at + rng.randint(1, 20)]
            case "zeros":
                changed[at : at + 8] = bytes(8)
            case "cut":
                del changed[at:]
    return bytes(changed)


def _damaged_value(value: Any, rng: random.Random) -> Any:
    if not isinstance(value, dict | list) or not value or rng.random() < 0.1:
        return rng.choice(_WRONG_VALUES)
    key: Any = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if rng.random() < 0.1:
        del value[key]
    else:
        value[key] = _damaged_value(value[key], rng)
    return value
