"""The stopping rules that UDL is compared with. Each scores every epoch of one run, and takes the least.

Rows and weights are in the working space.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from topoviz._compute.distances import nearest_rows
from topoviz._compute.space import Space
from topoviz.geometry.mixture import KernelMixture, neighbour_radii, rows_covered
from topoviz.quality import assess
from topoviz.training.loop import Problem, State
from topoviz.training.schedule import Plan, Schedule, evenly
from topoviz.training.trainer import Trainer

_HELD_OUT = 0.2


def overlap_variability(state: State, problem: Problem, held_out: np.ndarray) -> float:
    """Van Hulle's SD / mean of how many neurons a row activates, with the radii that kMER would give them."""
    weights = state.weights if state.alive is None else state.weights[state.alive]
    covered = nearest_rows(problem.rows, weights, rows_covered(len(problem.rows), len(weights)))[0]
    active = np.bincount(covered.ravel(), minlength=len(problem.rows))
    return float(active.std() / active.mean())


def kaski_lagus(state: State, problem: Problem, held_out: np.ndarray) -> float:
    """A row's mean distance to its winner and on along the net to the runner-up."""
    return assess(problem.rows, state.weights, problem.lattice, state.alive).kaski_lagus


def held_out_nll(state: State, problem: Problem, held_out: np.ndarray) -> float:
    """The held-out rows' mean negative log likelihood, under kernels fitted to the training rows."""
    rows, width = problem.rows, problem.rows.shape[1]
    alive = np.ones(problem.lattice.size, bool) if state.alive is None else state.alive
    unchanged = Space(np.zeros(width), 1.0, np.arange(width))
    mixture = KernelMixture.most_likely(
        unchanged, state.weights, neighbour_radii(rows, state.weights), alive, rows
    )
    losses = -mixture.log_density(held_out)
    # One outlier would otherwise decide the stop alone.
    return float(np.minimum(losses, np.quantile(losses, 0.99, method="lower")).mean())


@dataclass(frozen=True)
class Rule:
    title: str
    reason: str
    score: Callable[[State, Problem, np.ndarray], float]  # (state, what it was trained on, held-out rows)
    holds_out: bool = False


RULES = {
    "overlap": Rule("Overlap variability", "the overlap variability was least", overlap_variability),
    "kaski-lagus": Rule("Kaski-Lagus", "the Kaski-Lagus error was least", kaski_lagus),
    "heldout": Rule("Held-out likelihood", "held-out rows were most likely", held_out_nll, True),
}


def split(n_rows: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The indices of the rows to train on, and of the fifth held out."""
    order, count = np.random.default_rng(seed).permutation(n_rows), max(round(_HELD_OUT * n_rows), 1)
    return np.sort(order[count:]), np.sort(order[:count])


def best_epoch(scores: Sequence[float], points: np.ndarray, schedule: Schedule) -> int:
    """The epoch with the least score, of those at which the net has unfolded."""
    return int(np.argmin(np.where(points >= schedule.unfolding, scores, np.inf)))


def monitor(trainer: Trainer, rule: Rule) -> Plan:
    """Make one complete run, and stop the final one where it scored best."""
    problem, schedule = trainer.sample, trainer.schedule
    points, held_out = evenly(schedule.epochs), problem.rows[:0]
    if rule.holds_out:
        training, held_out = (problem.rows[part] for part in split(len(problem.rows), problem.seed))
        problem = replace(problem, rows=training)
    frames = trainer.monitoring_frames(points, problem)
    scores = [rule.score(frame.state, problem, held_out) for frame in frames]
    stop = trainer.history.runs[-1].stop = best_epoch(scores, points, schedule)
    return Plan(points, stop, f"Stopped at {schedule.place(points, stop)}, where {rule.reason}")
