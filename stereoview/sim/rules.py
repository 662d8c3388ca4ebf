"""The rules of growth and shrinkage (Cai et al. 2007, section 4 and appendix), on eight neighbours.

A world is a 2-D array of the states below, with a rim of `OUTSIDE` one cell wide. Each rule
changes it in place, one cell at a time.
"""

import numpy as np

from stereoview.kernels import kernel

EMPTY, ALIVE, OBSTACLE, OUTSIDE, HELD = range(5)
_NO_RANK = 7


def make_world(alive: np.ndarray, obstacles: np.ndarray, footprint: np.ndarray) -> np.ndarray:
    """Cells beyond the footprint are as open as the grid's edge: what reaches them leaves."""
    states = np.select([~footprint, obstacles, alive], [OUTSIDE, OBSTACLE, ALIVE], EMPTY)
    return np.pad(states.astype(np.uint8), 1, constant_values=OUTSIDE)


@kernel
def neighbours(width: int) -> tuple[int, int, int, int, int, int, int, int]:
    return -width - 1, -width, -width + 1, -1, 1, width - 1, width, width + 1


@kernel
def _counted(world: np.ndarray, state: int) -> np.ndarray:
    """For each cell of the flattened world, how many of its neighbours are in a state."""
    cells, width = world.ravel(), world.shape[1]
    counts = np.zeros(cells.size, np.int8)
    inner, wanted = counts[width + 1 : cells.size - width - 1], np.uint8(state)
    for offset in neighbours(width):
        shifted = cells[width + 1 + offset :]
        for cell in range(inner.size):
            inner[cell] += shifted[cell] == wanted
    return counts


@kernel
def _rank(live_neighbours: int, growing: bool) -> int:
    """The lowest rank changes first. Rank 0 is the paper's rule, and the rest end its stalls."""
    if growing:
        return 0 if live_neighbours >= 2 else 1 if live_neighbours == 1 else _NO_RANK
    return max(live_neighbours - 2, 0)


@kernel
def resize(
    world: np.ndarray,
    change: int,
    random: np.random.Generator,
    vigour: np.ndarray,
    as_printed: bool,
) -> None:
    """Grow by `change` cells, or shrink if it is negative.

    Growth turns on a random empty cell with two or more live neighbours, or else one. Shrinkage
    turns off a random live cell with two or fewer, or else the fewest. `as_printed`, both stall
    in place of the "or else".

    `vigour`, shaped like the world, is the chance that a chosen cell does turn on. A cell of no
    vigour is closed, and is never chosen.
    """
    if change == 0:
        return
    growing = change > 0
    old, new, step = (EMPTY, ALIVE, 1) if growing else (ALIVE, EMPTY, -1)
    cells, width = world.ravel(), world.shape[1]
    around, chance, live = neighbours(width), vigour.ravel(), _counted(world, ALIVE)

    # A cell's rank only falls. It is queued again each time, and stale entries are skipped.
    queues, lengths = np.empty((_NO_RANK, cells.size), np.int32), np.zeros(_NO_RANK, np.int64)
    for cell in range(cells.size):
        rank = _rank(live[cell], growing) if cells[cell] == old else _NO_RANK
        if rank < _NO_RANK:
            queues[rank, lengths[rank]] = cell
            lengths[rank] += 1

    remaining, rank = abs(change), 0
    while remaining and rank < (1 if as_printed else _NO_RANK):
        if not lengths[rank]:
            rank += 1
            continue
        pick = int(random.random() * lengths[rank])
        cell = queues[rank, pick]
        lengths[rank] -= 1
        queues[rank, pick] = queues[rank, lengths[rank]]
        if cells[cell] != old or (growing and chance[cell] == 0):
            continue
        remaining -= 1
        if growing and chance[cell] < 1 and random.random() >= chance[cell]:
            queues[rank, lengths[rank]] = cell
            lengths[rank] += 1
            continue
        cells[cell] = new
        for offset in around:
            other = cell + offset
            was = _rank(live[other], growing)
            live[other] += step
            now = _rank(live[other], growing)
            if cells[other] == old and now < was:
                queues[now, lengths[now]] = other
                lengths[now] += 1
                rank = min(rank, now)


def dilate(world: np.ndarray, rounds: int, vigour: np.ndarray) -> None:
    """Advance the whole outline by a cell each round, into open cells. A minus erodes it."""
    old, new = (EMPTY, ALIVE) if rounds > 0 else (ALIVE, EMPTY)
    for _ in range(abs(rounds)):
        turning = (world == old) & (_counted(world, new).reshape(world.shape) > 0)
        if rounds > 0:
            turning &= vigour > 0
        if not turning.any():
            break
        world[turning] = new


def collide_as_printed(world: np.ndarray, repeats: int) -> None:
    """The appendix's collision: walls count as alive, and a cell with four such turns on."""
    walls = _counted(world, OBSTACLE)
    for _ in range(repeats):
        crowded = (walls + _counted(world, ALIVE)).reshape(world.shape) >= 4
        world[crowded & (world == EMPTY)] = ALIVE
