"""The saved model: what its manifest and arrays hold, and the checks that they must pass.

Every later release has to open these files. To store more, raise `archive.VERSION` and fill in what an
older file lacks; the files under tests/analysis/saved are never made anew.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pydantic

from topoviz.analysis.edits_format import check_steps, pack_steps, unpack_steps
from topoviz.analysis.settings import Settings
from topoviz.density.finder import ModeFinder
from topoviz.segments.steps import Step
from topoviz.tables import Preparation, ReadOptions
from topoviz.tables.choices import upgraded
from topoviz.tables.preparation import from_version_1
from topoviz.tables.reading.options import VERSION_1_OPTIONS
from topoviz.training.history import History
from topoviz.valleys import grouping


class Array(NamedTuple):
    dtype: str
    shape: tuple[str | int, ...]  # a name stands for the same length wherever it appears
    below: str | None = None  # for indices: the length that they must stay under


# Points are in the working space: (prepared value - centre) / scale, for the `columns` that vary.
ARRAYS = {
    "map/shape": Array("int64", (2,)),
    "map/centre": Array("float64", ("features",)),
    "map/scale": Array("float64", ()),
    "map/columns": Array("int64", ("width",), below="features"),
    "map/weights": Array("float32", ("neurons", "width")),
    "map/alive": Array("bool", ("neurons",)),
    "map/dataloads": Array("int64", ("neurons",)),
    "map/seed": Array("int64", ()),
    "map/sorts_rows": Array("bool", ()),
    "map/frame_progress": Array("float64", ("frames",)),
    "map/stop_frame": Array("int64", (), below="frames"),
    # Only the latent-space methods have these three.
    "map/own_coefficients": Array("float64", ("bases", "width")),
    "map/own_bases": Array("int64", ()),
    "map/own_sharpness": Array("float64", ()),
    "groups/anchors": Array("float32", ("anchors", "width")),
    "groups/leaf_rows": Array("int64", ("leaves",)),
    "groups/anchor_leaves": Array("int64", ("anchors",), below="leaves"),
    "groups/neuron_leaves": Array("int64", ("neurons",), below="leaves"),
    "groups/merges": Array("int64", ("merges", 2), below="leaves"),
    "groups/levels": Array("int64", ("merges",)),
    "groups/strengths": Array("int64", ("merges", 2)),
    "groups/recurrence": Array("float64", ("merges", 2)),
    "groups/evened": Array("bool", ()),
    "groups/kernel_sds": Array("float64", ("neurons",)),
    # The misfit score. `Scorer.from_arrays` checks the lengths that aren't shared.
    "groups/means": Array("float32", ("shapes", "width")),
    "groups/sds": Array("float32", ("shapes", "width")),
    "groups/precisions": Array("float32", ("full shapes", "width", "width")),
    "groups/axes": Array("float32", ("axes", "width")),
    "groups/tails": Array("float32", ("tails", "width")),
    "groups/centres": Array("float32", ("prototypes", "width")),
    "groups/radii": Array("float32", ("prototypes",)),
    "groups/label_shapes": Array("int64", ("anchors",), below="shapes"),
    "groups/limits": Array("float64", ("measures",)),
    "groups/bounds": Array("float32", (2, "width")),
    "groups/anchor_reach": Array("float64", ("anchors",)),  # in their place, if made by version 1
}


@dataclass(frozen=True, eq=False)
class SavedFields:
    """All that a `Model` consists of."""

    settings: Settings
    preparation: Preparation
    finder: ModeFinder
    read_options: dict[str, Any]  # what the user said of the training file that holds for new files too
    # What the user called each group, by its branch of the merge tree. So a name stays with a group that
    # regrouping leaves alone, and returns with a group that was split or merged for a while.
    names: dict[int, str] = field(default_factory=dict)
    steps: tuple[Step, ...] = ()  # what was made of the found groups: segments, and edits, in order
    edited_names: tuple[str, ...] = ()  # for each group after the last step; empty where it has none
    edited_sizes: tuple[int, ...] = ()  # and its training rows
    file_layout: dict[str, Any] = field(default_factory=dict)  # the training file's, to try if guesses fail


@dataclass
class Manifest:
    settings: Settings
    preparation: dict[str, Any]
    read_options: dict[str, Any]
    names: dict[int, str]
    history: History
    stop_reason: str
    training_notes: tuple[str, ...]
    edited_names: tuple[str, ...]
    edited_sizes: tuple[pydantic.NonNegativeInt, ...]
    file_layout: dict[str, Any]


_MANIFEST = pydantic.TypeAdapter(Manifest)


def pack(model: SavedFields) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    fitted, (steps, step_arrays) = model.finder.map_, pack_steps(model.steps, "steps")
    manifest = {
        "settings": model.settings.to_dict(),
        "preparation": model.preparation.to_json(),
        "read_options": model.read_options,
        "names": model.names,
        "steps": steps,
        "edited_names": model.edited_names,
        "edited_sizes": model.edited_sizes,
        "file_layout": model.file_layout,
        "history": fitted.history_.to_dict(),
        "stop_reason": fitted.plan_.reason,
        "training_notes": fitted.training_notes_,
    }
    arrays = prefixed("map", fitted.fitted_arrays()) | prefixed("groups", model.finder.fitted_arrays())
    return manifest, arrays | step_arrays | {
        name: arrays[name].astype(ARRAYS[name].dtype) for name in ARRAYS if name in arrays
    }


def unpack(stored: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> dict[str, Any]:
    """The `SavedFields`, by name."""
    if stored["version"] == 1:
        stored, arrays = _from_version_1(stored), _arrays_from_version_1(arrays)
    try:
        manifest = _MANIFEST.validate_python(stored)
    except pydantic.ValidationError as error:
        raise ValueError(f"its {'.'.join(map(str, error.errors()[0]['loc']))} can't be read") from error
    settings, preparation = manifest.settings, Preparation.from_json(manifest.preparation)
    if settings.method is None:
        raise ValueError("it names no method")
    ReadOptions(**manifest.file_layout | manifest.read_options)
    _check(arrays, len(preparation.features))
    fitted = settings.build_map().restore(
        under("map", arrays), manifest.history, manifest.stop_reason, manifest.training_notes
    )
    fitted.transform(fitted.weights_[:1])  # fails now, not later, if the method's own arrays are absent
    finder = settings.build_finder().restore(fitted, under("groups", arrays))
    steps, edited_names = unpack_steps(stored["steps"], arrays, "steps"), manifest.edited_names
    check_steps(steps, fitted, finder.n_groups_)
    if {len(edited_names), len(manifest.edited_sizes)} != {steps[-1].n_groups if steps else 0}:
        raise ValueError("its names don't fit its edits")
    return vars(
        SavedFields(
            settings,
            preparation,
            finder,
            manifest.read_options,
            manifest.names,
            steps,
            edited_names,
            manifest.edited_sizes,
            manifest.file_layout,
        )
    )


def _from_version_1(stored: Mapping[str, Any]) -> dict[str, Any]:
    """The manifest, with all that version 2 added."""
    reason, *notes = stored["stop_reason"].removesuffix(".").split(". ")  # it ran them together
    return {
        **stored,
        "settings": stored["settings"] | {"choices": upgraded(stored["settings"]["choices"])},
        "preparation": from_version_1(stored["preparation"]),
        "read_options": VERSION_1_OPTIONS | stored["read_options"],
        "stop_reason": reason,
        "steps": [],
        "edited_names": [],
        "edited_sizes": [],
        "file_layout": {},
        "training_notes": [f"{note}." for note in notes],
    }


def _arrays_from_version_1(arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    groups = prefixed("groups", grouping.from_version_1(arrays["groups/evidence"]))
    return {**arrays, **groups, "map/sorts_rows": np.array(False)}


def _check(arrays: Mapping[str, np.ndarray], n_features: int) -> None:
    """The compiled searches trust their arrays' shapes and indices, so nothing reaches them unchecked."""
    lengths: dict[str | int, int] = {2: 2, "features": n_features}
    for name, (dtype, shape, below) in ARRAYS.items():
        if name not in arrays:
            continue
        array = arrays[name]
        if array.dtype != dtype or array.ndim != len(shape):
            raise ValueError(f"{name} is of the wrong kind")
        if any(
            lengths.setdefault(side, length) != length
            for side, length in zip(shape, array.shape, strict=True)
        ):
            raise ValueError(f"{name} is of the wrong size")
        low, high = 0 if dtype == "int64" else -np.inf, lengths[below] if below else np.inf
        if not ((low <= array) & (array < high) & np.isfinite(array)).all():
            raise ValueError(f"{name} holds impossible values")


def prefixed(folder: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {f"{folder}/{name}": np.asarray(array) for name, array in arrays.items()}


def under(folder: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    start = f"{folder}/"
    return {name.removeprefix(start): array for name, array in arrays.items() if name.startswith(start)}
