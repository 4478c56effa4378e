"""A model as a manifest and named arrays."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from topoviz.analysis.settings import Settings
from topoviz.tables import Preparation
from topoviz.training.history import History

if TYPE_CHECKING:
    from topoviz.analysis.model import Model
    from topoviz.density.finder import ModeFinder


def pack(model: Model) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    fitted = model.finder.map_
    manifest = {
        "settings": model.settings.to_dict(),
        "preparation": model.preparation.to_json(),
        "read_options": model.read_options,
        "names": [
            {"mode": mode, "neurons": size, "name": name} for (mode, size), name in model.names.items()
        ],
        "history": fitted.history_.to_dict(),
        "stop_reason": fitted.stop_reason_,
    }
    arrays = prefixed("map", fitted.fitted_arrays()) | prefixed("groups", model.finder.fitted_arrays())
    return manifest, arrays


def unpack(
    manifest: Mapping[str, Any], arrays: Mapping[str, np.ndarray]
) -> tuple[Settings, Preparation, ModeFinder, dict[str, Any], dict[tuple[int, int], str]]:
    settings = Settings.from_dict(manifest["settings"])
    history = History.from_dict(manifest["history"])
    fitted = settings.build_map().restore(under("map", arrays), history, manifest["stop_reason"])
    finder = settings.build_finder().restore(fitted, under("groups", arrays))
    names = {(entry["mode"], entry["neurons"]): entry["name"] for entry in manifest["names"]}
    return settings, Preparation.from_json(manifest["preparation"]), finder, manifest["read_options"], names


def prefixed(folder: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {f"{folder}/{name}": np.asarray(array) for name, array in arrays.items()}


def under(folder: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    start = f"{folder}/"
    return {name.removeprefix(start): array for name, array in arrays.items() if name.startswith(start)}
