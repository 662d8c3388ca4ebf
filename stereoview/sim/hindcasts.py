"""Forecast frames that a start has already seen, and learn from the errors."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from stereoview.analysis.smoothing import blur_of
from stereoview.sim.front import Trust, depths, trust_from
from stereoview.sim.past import Past
from stereoview.sim.predictors import PRIORS, Readings, Sources, predictors, sources
from stereoview.sim.threads import each

_HINDCASTS = 12
_SAMPLES = 800  # cells kept of a hindcast near the event, and as many of the rest
_FADE = 0.95  # each older hindcast weighs this much of the next
_RUNG_STEP = 0.25
_MOST_ROUNDS = 8
_SKIPPED = 3  # every third sample is enough for the curvature


class Hindcast(NamedTuple):
    sources: Sources[Readings]  # at a sample of the cells
    outcome: np.ndarray
    weights: np.ndarray  # the share of all cells that each stands for
    errors: np.ndarray  # the Brier score of the carried event, at each step of blur
    depth: np.ndarray  # inside the advancing outline; NaN where there was none


class Lesson(NamedTuple):
    spread: float  # the blur in cells that scored best
    weights: np.ndarray | None  # of the predictors; None where there was no error to correct
    seasonal: bool
    front: Trust = Trust()


def lesson_at(past: Past, start: int, lead: int) -> Lesson | None:
    """From the latest hindcasts whose outcome a start has seen; None if there is none."""

    def recalled(earlier: int) -> Hindcast | None:
        return past.store.get(("hindcast", earlier, lead), lambda: _hindcast(past, earlier, lead))

    def learnt() -> Lesson | None:
        starts = range(start - lead, max(start - lead - _HINDCASTS, -1), -1)
        made = [*filter(None, each(recalled, starts))]
        return _lesson_from(made) if made else None

    return past.store.get(("lesson", start, lead), learnt)


def _hindcast(past: Past, start: int, lead: int) -> Hindcast | None:
    """None where either end was not observed."""
    margin, known = past.margin(start + lead), ~np.isnan(past.state(start))
    seen = ~np.isnan(margin) & ~past.land(start).likely
    if not seen.any() or not known.any():
        return None
    # Frame 0 has no motion of its own, and so would teach an error that later starts do not make.
    time = past.times[start + lead]
    origins = past.origins(max(start, 1), past.times[start], time)
    found = sources(past, start, time, origins)

    event = margin >= 0
    near = event | (past.state(start) >= 0) | (found.carried.unblurred[..., 0] > 0.5)
    random, picked, shares = np.random.default_rng([start, lead]), [], []
    for cells in filter(len, (np.flatnonzero(seen & near), np.flatnonzero(seen & ~near))):
        count = min(len(cells), _SAMPLES)
        picked.append(
            cells[((np.arange(count) + random.random(count)) * len(cells) // count).astype(int)]
        )
        shares.append(np.full(count, len(cells) / count, np.float32))
    cells, weights = np.concatenate(picked), np.concatenate(shares)
    weights /= weights.sum()
    places = np.column_stack(np.divmod(cells, past.shape[1])).astype(np.float32)
    carried, unmoved, recent = (Readings(ladder, places) for ladder in found[:3])
    season = Readings(found.season, places) if found.season else None
    outcome = event.ravel()[cells].astype(np.float32)
    rungs = np.arange(0, len(carried) - 1 + _RUNG_STEP / 2, _RUNG_STEP)
    errors = [(weights * (carried.at(rung)[:, 0] - outcome) ** 2).sum() for rung in rungs]
    depth = depths(past, start, time, origins)
    depth = np.full_like(outcome, np.nan) if depth is None else depth.ravel()[cells]
    readings = Sources(carried, unmoved, recent, season)
    return Hindcast(readings, outcome, weights, np.array(errors), depth)


def _lesson_from(hindcasts: list[Hindcast]) -> Lesson:
    """The spread, and a logistic regression that is held near `PRIORS`. The latest come first."""
    seasonal = [one for one in hindcasts if one.sources.season]
    if is_seasonal := 2 * len(seasonal) >= len(hindcasts):
        hindcasts = seasonal
    fading = _FADE ** np.arange(len(hindcasts), dtype=np.float32)
    errors = np.average([one.errors for one in hindcasts], axis=0, weights=fading)
    spread = blur_of(_RUNG_STEP * errors.argmin())
    if errors[0] == 0:
        return Lesson(0.0, None, False)
    rows = np.hstack([predictors(one.sources, spread) for one in hindcasts])
    outcome = np.concatenate([one.outcome for one in hindcasts])
    weights = np.concatenate([one.weights * f for one, f in zip(hindcasts, fading, strict=True)])
    plain, with_season, stiffness = np.array(list(PRIORS.values())).T
    # Stiffness scales with the error, so that a rare event is learnt as fast as a common one.
    prior, stiffness = with_season if is_seasonal else plain, stiffness * (errors.min() + 1e-6)
    learnt = _regression(rows, outcome, weights, prior, stiffness)
    chance = expit(np.einsum("p,pn->n", learnt, rows))
    depth = np.concatenate([one.depth for one in hindcasts])
    return Lesson(spread, learnt, is_seasonal, trust_from(depth, chance, outcome, weights))


def _regression(
    rows: np.ndarray,
    outcome: np.ndarray,
    weights: np.ndarray,
    prior: np.ndarray,
    stiffness: np.ndarray,
) -> np.ndarray:
    """Newton's method. Libraries pull weights towards zero, and not each towards its own prior."""

    def loss_of(guess: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.einsum("p,pn->n", guess.astype(np.float32), rows)
        misfit = np.log1p(np.exp(-np.abs(odds))) + np.maximum(odds, 0) - outcome * odds
        return (weights * misfit).sum() + stiffness @ (guess - prior) ** 2 / 2, expit(odds)

    few = rows[:, ::_SKIPPED].copy()
    best, (least, chance) = prior, loss_of(prior)
    for _ in range(_MOST_ROUNDS):
        # Not by BLAS, whose sums depend on its number of threads.
        slope = np.einsum("pn,n->p", rows, weights * (outcome - chance))
        variance = _SKIPPED * (weights * chance * (1 - chance))[::_SKIPPED]
        curvature = np.einsum("pn,qn->pq", few * variance, few)
        step = np.linalg.solve(curvature + np.diag(stiffness), slope - stiffness * (best - prior))
        for share in (1, 0.3, 0.1, 0.01):
            loss, tried = loss_of(best + share * step)
            if loss < least:
                break
        else:
            break
        best, chance, gain, least = best + share * step, tried, 1 - loss / least, loss
        if gain < 0.005:
            break
    return best.astype(np.float32)
