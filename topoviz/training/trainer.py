"""The phases of a training: ordering, monitoring runs and the final run."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from topoviz.lattice import Lattice
from topoviz.parallel import single_threaded_blas
from topoviz.sampling import sample_rows
from topoviz.space import Space
from topoviz.training.history import History, Run, equiprobable_sd
from topoviz.training.loop import Epoch, Frame, Problem, State, run_epochs
from topoviz.training.schedule import Plan, Schedule

ORDERING_EPOCHS = 5
# A dataload is settled by a few dozen rows a neuron, and a weight by a few hundred.
_MONITORED_ROWS, _MONITORED_PER_NEURON = 10_000, 25
_FINAL_ROWS, _FINAL_PER_NEURON = 100_000, 250


@dataclass(frozen=True, eq=False)
class Progress:
    """What an observer is told after each epoch."""

    history: History  # the whole curve so far; it goes on growing after the call
    fraction: float  # a rough share of the training that is done; it never falls
    _state: State
    _lattice: Lattice
    _space: Space

    @property
    def phase(self) -> str:
        return self.history.runs[-1].phase

    def net(self) -> tuple[Lattice, np.ndarray]:
        """The net as grown so far, with its weights in the user's units."""
        lattice, weights = self._state.grown or (self._lattice, self._state.weights)
        return lattice, self._space.decode(weights)


Observer = Callable[[Progress], object]


@dataclass(eq=False)
class Trainer:
    """Runs one method on one problem, and keeps the record."""

    start: Callable[[Problem], State]
    epoch: Epoch
    schedule: Schedule
    problem: Problem
    space: Space
    monitored: bool  # False trains straight through on every row, with no ordering phase
    observer: Observer | None = None

    def __post_init__(self) -> None:
        self.sample = self._sampled(_MONITORED_ROWS, _MONITORED_PER_NEURON)
        self.final = self._sampled(_FINAL_ROWS, _FINAL_PER_NEURON)
        n_sampled = len(self.sample.rows)
        self.history = History(
            equiprobable_sd(n_sampled, self.problem.lattice.size),
            None if self.sample is self.problem else n_sampled,
        )
        self._fraction = 0.0

    def _sampled(self, at_least: int, per_neuron: int) -> Problem:
        problem = self.problem
        rows = sample_rows(problem.rows, max(at_least, per_neuron * problem.lattice.size), problem.seed)
        return replace(problem, rows=rows) if self.monitored and rows is not problem.rows else problem

    @property
    def sampling_note(self) -> str:
        """A sentence that says which runs used a sample, or nothing."""
        if self.sample is self.problem:
            return ""
        final = "" if self.final is self.problem else f", and the final run {len(self.final.rows):,}"
        return f" Monitoring used a sample of {len(self.sample.rows):,} rows{final}; every row is placed."

    @cached_property
    def _ordered(self) -> State:
        """The paper's Q0, from which every run starts: the map after some epochs at its first range."""
        with single_threaded_blas():
            state = self.start(self.sample)
        if self.monitored and self.schedule.has_range:
            *_, last = self._run("ordering", state, self.sample, np.zeros(ORDERING_EPOCHS), 0.04)
            return last.state
        return state

    def monitoring_frames(self, points: np.ndarray, problem: Problem | None = None) -> Iterator[Frame]:
        """The frames of one more monitoring run, on the sample unless told otherwise."""
        ordered = self._ordered
        until = self._fraction + (0.85 - self._fraction) * (0.35 if self.schedule.has_range else 0.8)
        return self._run("monitoring", ordered, problem or self.sample, points, until)

    def monitoring_run(self, points: np.ndarray) -> Run:
        for _ in self.monitoring_frames(points):
            pass
        return self.history.runs[-1]

    def final_frames(self, plan: Plan, beyond: bool = False) -> Iterator[Frame]:
        """The frames of the final run, up to its stop or on to the schedule's end."""
        points = plan.points if beyond else plan.points[: plan.stop + 1]
        yield from self._run("final", self._ordered, self.final, points, 1.0)
        self.history.runs[-1].stop = plan.stop

    def _run(
        self, phase: str, state: State, problem: Problem, points: np.ndarray, until: float
    ) -> Iterator[Frame]:
        run = Run(phase, [] if self.schedule.has_range else None)
        self.history.runs.append(run)
        steps, pace = self.schedule.steps(points), (until - self._fraction) / len(points)
        frames = run_epochs(self.epoch, Frame.of(state, problem), problem, steps)
        for step, frame in zip(steps, frames, strict=True):
            loads = frame.dataloads if frame.state.alive is None else frame.dataloads[frame.state.alive]
            run.dataload_sd.append(float(loads.std()) * len(self.sample.rows) / len(problem.rows))
            if run.ranges is not None:
                run.ranges.append(step.range)
            self._fraction = min(self._fraction + pace, 1.0)
            if self.observer:
                self.observer(
                    Progress(self.history, self._fraction, frame.state, problem.lattice, self.space)
                )
            yield frame
