"""Which columns of a table differ between the groups, allowing for how many were tested."""

import logging
import math
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import scipy

from stereoview.analysis.regions.criteria import Columns, tested
from stereoview.analysis.regions.memory import Waves, is_clumped, lag_one, remembers, within_groups
from stereoview.contrasting import UNCORRECTED, Contrast
from stereoview.errors import SettingError
from stereoview.workers import Progress

MOST_LABELS = 100_000_000  # shuffles times cases
_BLOCK_VALUES = 1_000_000
_SAMPLED_VALUES = 200_000
_ROUNDING = 1 - 1e-5  # a shuffle that ties with the true labels must count as reaching them

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Verdict:
    """A value for each column."""

    statistic: np.ndarray
    score: np.ndarray  # above 0 where the first group is higher; comparable between columns
    p: np.ndarray
    corrected: np.ndarray
    significant: np.ndarray
    testable: np.ndarray  # it varies, and each group has two values in it
    is_series: bool


def judge(
    table: np.ndarray,
    in_a: np.ndarray,
    contrast: Contrast,
    dated: bool = False,
    progress: Progress = None,
    spent: int = 0,
) -> Verdict:
    """With permutations, a column must outdo the best column of nearly every shuffle.

    `spent` counts the degrees of freedom already taken from each column, which flatter its score.
    """
    ranked, random = contrast.test == "ranksum", np.random.default_rng(contrast.seed)
    count = contrast.permutations if contrast.correction == "permutation" else 0
    if count * len(in_a) > MOST_LABELS:
        raise SettingError(
            f"{count:,} permutations of {len(in_a):,} cases is past the limit of "
            f"{MOST_LABELS:,} labels. Ask for fewer permutations."
        )
    waves, run = _memory(table, in_a, contrast, dated)
    shuffles = _shuffles(in_a, count, run, random)
    turns = waves.turns(random, count) if waves else shuffles
    highest, least = np.zeros(len(shuffles)), np.ones(count)

    statistic, score, p = np.zeros((3, table.shape[1]))
    testable = np.zeros(table.shape[1], bool)
    width = max(_BLOCK_VALUES // max(len(shuffles), len(in_a)), 64)
    for start in range(0, table.shape[1], width):
        block = slice(start, start + width)
        columns = Columns.of(table[:, block], ranked)
        testable[block] = columns.values.any(axis=0) & (np.minimum(*columns.sizes(in_a)) > 1)
        shrink = np.sqrt(np.maximum(1 - spent / np.maximum(columns.counts - 1, 1), 0))
        score[block] = columns.scores(in_a) * shrink
        if waves:
            statistic[block], p[block], by_chance = waves.tested(columns, turns, shrink)
            least = np.minimum(least, by_chance)
        else:
            statistic[block], p[block] = tested(contrast.test, table[:, block], columns, in_a)
        if count and columns.values.any():
            highest = np.maximum(highest, columns.highest_scores(shuffles))
        if progress:
            progress(min(block.stop / table.shape[1], 1))

    p[~testable], corrected = 1, np.ones(len(p))
    if count:
        corrected = _share_reaching(highest, np.abs(score) * _ROUNDING)
        if waves:
            corrected = np.maximum(corrected, _share_reaching(-least, -p))
    elif contrast.correction == "fdr" and testable.any():
        corrected[testable] = scipy.stats.false_discovery_control(p[testable])
    else:
        corrected = np.minimum(p * (testable.sum() if contrast.correction != "none" else 1), 1)
    significant = (corrected <= contrast.threshold) & testable
    if contrast.test == "correlation":
        seen = len(table) - np.isnan(table).sum(axis=0)
        significant &= np.abs(score) >= contrast.correlation * np.sqrt(np.maximum(seen - 1, 0))
    return Verdict(statistic, score, p, corrected, significant, testable, waves is not None)


def attainable(contrast: Contrast, sizes: tuple[int, int]) -> Contrast:
    """Small groups have few relabellings. The default level rises to the least that they give."""
    ways = math.comb(sum(sizes), min(*sizes, 20)) // (2 if sizes[0] == sizes[1] else 1)
    tried = min(ways, contrast.permutations)
    if contrast.correction != "permutation" or 1 / tried <= contrast.threshold:
        return contrast
    if ways > tried:
        raise SettingError(
            f"{contrast.permutations} permutations cannot give a p-value of "
            f"{contrast.threshold:g}. Ask for more of them, or a higher significance."
        )
    if contrast.significance is None and 1 / ways <= UNCORRECTED:
        return replace(contrast, significance=1 / ways)
    log.warning(
        "Groups of %d and %d can be relabelled in only %d ways, so nothing can be significant. "
        "Add cases, or set correction to bonferroni, which assumes normal noise.",
        *sizes,
        ways,
    )
    return contrast


def _memory(
    table: np.ndarray, in_a: np.ndarray, contrast: Contrast, dated: bool
) -> tuple[Waves | None, int]:
    """The noise's model, if the cases are a series; and how many of them to shuffle as one."""
    if not is_clumped(in_a) or not is_series(table, in_a, contrast, dated):
        return None, 1
    some = _sample(table, contrast)
    kept = min(float(lag_one(within_groups(some, in_a)).mean()), 0.99)
    return Waves.fitted(some, in_a), max(min(round((1 + kept) / (1 - kept)), len(in_a) // 16), 1)


def is_series(table: np.ndarray, in_a: np.ndarray, contrast: Contrast, dated: bool) -> bool:
    if contrast.order == "independent" or not (some := _sample(table, contrast)).values.size:
        return False
    return dated or contrast.order == "series" or remembers(within_groups(some, in_a), in_a)


def _sample(table: np.ndarray, contrast: Contrast) -> Columns:
    varying = np.flatnonzero(np.fmax.reduce(table) > np.fmin.reduce(table))
    sampled = varying[:: max(len(varying) // max(_SAMPLED_VALUES // len(table), 100), 1)]
    return Columns.of(table[:, sampled], contrast.test == "ranksum")


def _shuffles(in_a: np.ndarray, count: int, run: int, random: np.random.Generator) -> np.ndarray:
    """Rows of labels, the true one among them: every one there is, if those are few."""
    size = int(in_a.sum())
    if run == 1 and math.comb(len(in_a), min(size, len(in_a) - size, 20)) <= count:
        rows = np.array([*combinations(range(len(in_a)), size)])
        labels = np.zeros((len(rows), len(in_a)), np.float32)
        np.put_along_axis(labels, rows, 1, axis=1)
        return labels
    # The smaller group moves in runs, so that a storm of several frames can still fall within it.
    rarer = in_a == (size <= len(in_a) / 2)
    since = np.arange(len(in_a)) - np.maximum.accumulate(~rarer * (np.arange(len(in_a)) + 1))
    starts = np.flatnonzero(~rarer | (since % run == 0))
    marks, lengths = in_a[starts], np.diff(starts, append=len(in_a))
    orders = (random.permutation(len(starts)) for _ in range(count))
    return np.array([in_a, *(marks[order].repeat(lengths[order]) for order in orders)], np.float32)


def _share_reaching(by_chance: np.ndarray, observed: np.ndarray) -> np.ndarray:
    reaching = len(by_chance) - np.searchsorted(np.sort(by_chance), observed)
    return np.maximum(reaching, 1) / len(by_chance)
