"""The motion seen between frames, as a smooth field. Unobserved cells count for nothing."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from stereoview.analysis.smoothing import enlarged, places_of, read, softened, stacked
from stereoview.kernels import kernel

_FINEST = 100 * 100  # cells that frames are halved down to; a slow motion gets four times as many
_NODES = 24  # about this many velocities along a side
_SEARCHED = 24  # cells along the shorter side, where every shift is tried
_LEAST_GAIN = 0.05  # a shift must explain this share of the mismatch, or it is chance
_FADE = 0.6  # each older pair weighs this much of the next
_WINDOW = 2  # the variance, in nodes, of the window that each velocity is fitted over
_PULL = 0.2  # towards the wider window's velocity, as a share of the average pattern
_LEAST_MATCHED = 1 / 3  # of the clearer frame: scraps between clouds can be matched anywhere
_BROAD = 60  # the variance, in nodes, of the blur that parts a flow from its detail
_STEADY_DETAIL = (0.1, 0.8)  # the steadiness at which none of it is kept, and all
_MOST_PIECES = 32


@dataclass(frozen=True, eq=False)
class Flow:
    """Velocities at nodes `stride` cells apart, from the grid's first cell."""

    velocity: np.ndarray  # (y, x, 2): rows and columns per step
    weight: np.ndarray  # (y, x): how much pattern there was to measure them by
    stride: int
    gain: float  # the share of the change between the frames that they explain

    def moves(self, shape: tuple[int, ...], steps: float) -> np.ndarray:
        """How far each cell goes in some steps, over (y, x, 2). A minus looks back."""
        pieces = int(np.clip(np.ceil(abs(steps)), 1, _MOST_PIECES))
        scale = np.float32(self.stride)
        moves = followed(self.velocity * np.float32(steps) / scale, pieces) * scale
        return enlarged(moves, self.stride, *shape)


def followed(velocity: np.ndarray, pieces: int) -> np.ndarray:
    """How far each cell goes in a step along a (y, x, 2) field, by the midpoint rule."""
    cells, part = places_of(velocity.shape[:2]).reshape(-1, 2), velocity / np.float32(pieces)
    moved = np.zeros_like(cells)
    for _ in range(pieces):
        moved += read(part, cells + moved + read(part, cells + moved, 1.0) / 2, 1.0)
    return moved.reshape(velocity.shape)


def flow_between(before: np.ndarray, after: np.ndarray, steps: float = 1) -> Flow:
    """Measure the motion that carries one frame to the next.

    The best whole shift is refined from coarse to fine by the method of Lucas and Kanade, with a
    wide window. Where there is no pattern, the motion is that of the pattern around.

    Parameters
    ----------
    before, after : ndarray, shape (H, W)
        NaN where missing.
    steps : float
        The time between them.
    """
    pair = [stacked(np.nan_to_num(frame), ~np.isnan(frame)) for frame in (before, after)]
    stride = 2 ** max(round(np.log2(np.sqrt(before.size) / _NODES)), 1)
    pyramid, cell = {}, 1
    while True:
        pair = [softened(stack, 1) for stack in pair]
        cells, shorter = pair[0].size // 2, min(pair[0].shape[:2])
        last = cell == stride or (shorter < 2 * _SEARCHED and cells <= 32 * _SEARCHED**2)
        if cells <= 4 * _FINEST or last:
            pyramid[cell] = [_known(stack) for stack in pair]
        if last:
            break
        pair, cell = [np.ascontiguousarray(stack[::2, ::2]) for stack in pair], 2 * cell

    first, second = pyramid[cell]
    shift = _best_shift(first, second, min(max(pair[0].shape) // 4, _SEARCHED // 2))
    velocity = np.zeros_like(places_of(before.shape, stride)) + cell * np.array(shift, np.float32)
    for size, frames in reversed(pyramid.items()):
        is_fast = np.abs(velocity).sum(axis=-1).mean() > 4 * size
        if is_fast and frames[0].size > _FINEST and size < cell:
            break
        cell, (first, second) = size, frames
        for _ in range(4 if cell == max(pyramid) else 2):
            moved = enlarged(velocity / np.float32(cell), stride // cell, *first.shape)
            sums = _normal_equations(first, second, moved, stride // cell, *velocity.shape[:2])
            velocity, weight = _solved(sums, velocity / np.float32(cell))
            velocity *= np.float32(cell)
    if sums[..., 6].sum() < _LEAST_MATCHED * max(np.isfinite(f).sum() for f in (first, second)):
        return Flow(0 * velocity, 0 * weight, stride, 0.0)
    still = _normal_equations(first, second, 0 * moved, stride // cell, *velocity.shape[:2])
    errors = [side[..., 5].sum() / max(side[..., 6].sum(), 1) for side in (sums, still)]
    gain = 1 - errors[0] / errors[1] if errors[1] else 0.0
    return Flow(velocity / np.float32(steps), weight, stride, max(float(gain), 0))


def steady_flow(flows: list[Flow]) -> Flow:
    """The motion to carry on with, from that of successive pairs of frames, the latest last.

    It is trusted as far as each pair's motion foretold the next, so a steady one is kept whole and
    an erratic one tends to nothing. It neither gathers nor spreads, so that it conserves area.
    """
    ages = np.arange(len(flows), dtype=np.float32)[::-1, None, None]
    velocities = np.array([flow.velocity for flow in flows])
    patterns = np.array([flow.weight for flow in flows])
    weights = patterns * _FADE**ages + np.float32(1e-20)
    velocity = (velocities * weights[..., None]).sum(axis=0) / weights.sum(axis=0)[..., None]
    gain, trust = flows[-1].gain, _steadiness(velocities, patterns)
    if trust is None:
        trust = np.interp(gain, (0.2, 0.5), (0, 1))
    else:
        trust = np.interp(trust, (0.35 / np.sqrt(len(flows) - 1), 0.8), (0, 1))
    # Eddies and shear are judged apart, or a steady drift would vouch for any noise on top of it.
    details = np.array([flow.velocity - _broad(flow.velocity, flow.weight) for flow in flows])
    if (steadiness := _steadiness(details, patterns)) is not None:
        broad = _broad(velocity, weights.sum(axis=0))
        velocity = broad + np.interp(steadiness, _STEADY_DETAIL, (0, 1)) * (velocity - broad)
    velocity = _without_divergence(velocity) * trust
    return Flow(velocity.astype(np.float32), weights.sum(axis=0), flows[-1].stride, gain)


def _steadiness(velocities: np.ndarray, patterns: np.ndarray) -> float | None:
    """How well each pair's motion foretold the next, from -1 to 1; None with none to compare."""
    earlier, later = velocities[:-1], velocities[1:]
    both = np.minimum(patterns[:-1], patterns[1:])
    energy = (both * (earlier**2 + later**2).sum(axis=-1)).sum() / 2
    return (both * (earlier * later).sum(axis=-1)).sum() / energy if energy > 1e-12 else None


def _broad(velocity: np.ndarray, weight: np.ndarray) -> np.ndarray:
    weight = weight / max(weight.max(), np.float32(1e-30)) + np.float32(1e-6)
    sums = softened(stacked(*np.moveaxis(velocity, -1, 0) * weight, weight), _BROAD)
    return sums[..., :2] / sums[..., 2:]


def _known(stack: np.ndarray) -> np.ndarray:
    """A softened frame, NaN where too little of it was observed."""
    enough = stack[..., 1] > 0.5
    return np.where(enough, stack[..., 0] / np.where(enough, stack[..., 1], 1), np.float32("nan"))


def _solved(sums: np.ndarray, velocity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each node's least-squares velocity, drawn to a wider window's where it has little pattern."""
    whole = sums.mean(axis=(0, 1), keepdims=True)
    near = softened(sums, _WINDOW)
    pull = np.float32(_PULL) * (whole[..., 0] + whole[..., 2]) + np.float32(1e-12)
    best = velocity.mean(axis=(0, 1), keepdims=True)
    for part, stiffness in ((whole, pull / 10), (softened(near, 6 * _WINDOW), pull), (near, pull)):
        yy, xy, xx = part[..., 0] + stiffness, part[..., 1], part[..., 2] + stiffness
        y, x = (part[..., 3 + axis] + stiffness * best[..., axis] for axis in (0, 1))
        best = stacked(xx * y - xy * x, yy * x - xy * y) / (yy * xx - xy * xy)[..., None]
    return best, near[..., 0] + near[..., 2] + pull


def _without_divergence(velocity: np.ndarray) -> np.ndarray:
    if min(velocity.shape[:2]) < 3:
        return np.broadcast_to(velocity.mean(axis=(0, 1)), velocity.shape)
    divergence = np.gradient(velocity[..., 0], axis=0) + np.gradient(velocity[..., 1], axis=1)
    waves = [2 * np.cos(np.pi * np.arange(1, n + 1) / (n + 1)) - 2 for n in divergence.shape]
    potential = np.pad(fft.idstn(fft.dstn(divergence, 1) / np.add.outer(*waves), 1), 1)
    return velocity - np.stack(np.gradient(potential), axis=-1)[1:-1, 1:-1]


@kernel
def _normal_equations(
    before: np.ndarray, after: np.ndarray, moved: np.ndarray, stride: int, rows: int, columns: int
) -> np.ndarray:
    """Sums about each node: yy, xy, xx, y and x for the velocity; the squared error; the cells."""
    height, width = before.shape
    warped = np.full((height, width), np.nan, np.float32)
    for y in range(height):
        for x in range(width):
            row, column = y - moved[y, x, 0], x - moved[y, x, 1]
            if 0 <= row < height - 1 and 0 <= column < width - 1:
                top, left = int(row), int(column)
                down, across = row - top, column - left
                upper = before[top, left] * (1 - across) + before[top, left + 1] * across
                lower = before[top + 1, left] * (1 - across) + before[top + 1, left + 1] * across
                warped[y, x] = upper + down * (lower - upper)
    sums, mean = np.zeros((rows, columns, 7), np.float32), (warped + after) / 2
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            dy, dx = (mean[y + 1, x] - mean[y - 1, x]) / 2, (mean[y, x + 1] - mean[y, x - 1]) / 2
            error = np.float64(warped[y, x] - after[y, x])
            if not np.isnan(dy + dx + error):
                along = error + dy * moved[y, x, 0] + dx * moved[y, x, 1]
                terms = (dy * dy, dy * dx, dx * dx, dy * along, dx * along, error * error, 1.0)
                row, column = (y + stride // 2) // stride, (x + stride // 2) // stride
                for index in range(7):
                    sums[min(row, rows - 1), min(column, columns - 1), index] += terms[index]
    return sums


@kernel
def _mismatch(before: np.ndarray, after: np.ndarray, dy: int, dx: int) -> float:
    """0 for equal patterns, 1 for unrelated ones. Pushing a pattern out of sight gains nothing."""
    height, width = before.shape
    count = first = second = squares = products = 0.0
    for y in range(max(-dy, 0), min(height - dy, height)):
        for x in range(max(-dx, 0), min(width - dx, width)):
            a, b = before[y, x], after[y + dy, x + dx]
            if not np.isnan(a + b):
                count, first, second = count + 1, first + a, second + b
                squares, products = squares + a * a + b * b, products + a * b
    if count < 16:
        return 1.0
    variance = squares - (first * first + second * second) / count
    covariance = products - first * second / count
    return 1 - 2 * covariance / variance if variance > 1e-5 * squares else 1.0


@kernel
def _best_shift(before: np.ndarray, after: np.ndarray, reach: int) -> tuple[int, int]:
    best, least = (0, 0), (1 - _LEAST_GAIN) * _mismatch(before, after, 0, 0)
    for dy in range(-reach, reach + 1):
        for dx in range(-reach, reach + 1):
            # Among shifts that fit alike, as along a straight front, the shortest wins.
            cost = _mismatch(before, after, dy, dx) + 0.3 * np.hypot(dy, dx) / max(before.shape)
            if cost < least:
                best, least = (dy, dx), cost
    return best
