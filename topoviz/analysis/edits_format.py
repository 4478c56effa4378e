"""How a model's steps are stored, and the earlier states of an analysis that undo goes back to."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pydantic

from topoviz.maps.base import TopographicMap
from topoviz.segments.steps import NEAREST, Action, Step

_ARRAYS = {
    "neuron_labels": "int32",
    "centres": "float32",
    "centre_groups": "int32",
    "moves": "int32",
    "rivals": "int32",
}
_ACTIONS = pydantic.TypeAdapter(list[tuple[Action, tuple[int, ...]]])


@dataclass(frozen=True, eq=False)
class Earlier:
    """All that an edit can change, as it was before one."""

    edit: str  # in words, such as "the merge"
    n_groups: int | None
    segments: int | None
    names: dict[int, str]
    edited_names: tuple[str, ...]
    steps: tuple[Step, ...]


def pack_steps(steps: Sequence[Step], folder: str) -> tuple[list[Any], dict[str, np.ndarray]]:
    arrays = {
        f"{folder}/{at}/{name}": getattr(step, name).astype(dtype)
        for at, step in enumerate(steps)
        for name, dtype in _ARRAYS.items()
    }
    return [(step.action, step.arguments) for step in steps], arrays


def unpack_steps(stored: Any, arrays: Mapping[str, np.ndarray], folder: str) -> tuple[Step, ...]:
    try:
        actions = _ACTIONS.validate_python(stored)
    except pydantic.ValidationError as error:
        raise ValueError("its steps can't be read") from error
    return tuple(
        Step(
            action=action, arguments=arguments, **{name: arrays[f"{folder}/{at}/{name}"] for name in _ARRAYS}
        )
        for at, (action, arguments) in enumerate(actions)
    )


def check_steps(steps: Sequence[Step], fitted: TopographicMap, n_groups: int) -> None:
    """Each must fit the map and the groups that the one before it left, starting from `n_groups`."""
    neurons, width = fitted.state_.weights.shape
    for step in steps:
        groups = np.unique(step.centre_groups)
        sound = (
            all(getattr(step, name).dtype == dtype for name, dtype in _ARRAYS.items())
            and step.moves.shape == (1 if step.action == "segmented" else n_groups, neurons)
            and (step.centre_groups.ndim, step.rivals.ndim) == (1, 1)
            and step.centres.shape == (len(step.centre_groups), width)
            and np.isfinite(step.centres).all()
            and np.array_equal(step.neuron_labels >= 0, fitted.alive_)
            and step.neuron_labels.min() >= -1
            and np.array_equal(groups, np.arange(len(groups)))
            and np.array_equal(groups, np.unique(step.neuron_labels[fitted.alive_]))
            and np.isin(step.rivals, np.arange(len(step.centres))).all()
            and np.isin(step.moves, [*groups, *[NEAREST][: len(step.rivals)]]).all()
        )
        if not sound:
            raise ValueError("its edits don't fit its map")
        n_groups = step.n_groups


def pack_history(history: Sequence[Earlier]) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """A step that several states share is stored once."""
    pool = list(dict.fromkeys(step for earlier in history for step in earlier.steps))
    actions, arrays = pack_steps(pool, "undo")
    states = [vars(earlier) | {"steps": list(map(pool.index, earlier.steps))} for earlier in history]
    return {"undo": {"states": states, "steps": actions}}, arrays


def unpack_history(manifest: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> tuple[Earlier, ...]:
    stored = manifest.get("undo", {"states": [], "steps": []})  # version 1 kept none
    pool = unpack_steps(stored["steps"], arrays, "undo")
    return tuple(
        Earlier(
            state["edit"],
            state["n_groups"],
            state["segments"],
            {int(branch): name for branch, name in state["names"].items()},
            tuple(state["edited_names"]),
            tuple(pool[at] for at in state["steps"]),
        )
        for state in stored["states"]
    )
