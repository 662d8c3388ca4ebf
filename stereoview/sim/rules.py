"""The automaton's rules (Cai et al. 2007, section 4 and appendix), on eight neighbours.

A world is a 2-D array of the states below, with a rim of `OUTSIDE` one cell wide. Each rule
changes it in place, one cell at a time.
"""

import numpy as np

from stereoview.kernels import kernel

EMPTY, ALIVE, OBSTACLE, OUTSIDE, _HELD = range(5)
_NO_RANK = 7


def make_world(alive: np.ndarray, obstacles: np.ndarray, footprint: np.ndarray) -> np.ndarray:
    """Cells beyond the footprint are as open as the grid's edge: what reaches them leaves."""
    states = np.select([~footprint, obstacles, alive], [OUTSIDE, OBSTACLE, ALIVE], EMPTY)
    return np.pad(states.astype(np.uint8), 1, constant_values=OUTSIDE)


@kernel
def _neighbours(width: int) -> tuple[int, int, int, int, int, int, int, int]:
    return -width - 1, -width, -width + 1, -1, 1, width - 1, width, width + 1


@kernel
def _rank(live_neighbours: int, growing: bool) -> int:
    """The lowest rank changes first. Rank 0 is the paper's rule, and the rest end its stalls."""
    if growing:
        return 0 if live_neighbours >= 2 else 1 if live_neighbours == 1 else _NO_RANK
    return max(live_neighbours - 2, 0)


@kernel
def resize(world: np.ndarray, change: int, random: np.random.Generator) -> None:
    """Grow by `change` cells, or shrink if it is negative.

    Growth turns on a random empty cell with two or more live neighbours, or else one. Shrinkage
    turns off a random live cell with two or fewer, or else the fewest.
    """
    if change == 0:
        return
    growing = change > 0
    old, new, step = (EMPTY, ALIVE, 1) if growing else (ALIVE, EMPTY, -1)
    cells, width = world.ravel(), world.shape[1]
    around = _neighbours(width)
    live = np.zeros(cells.size, np.int8)
    inner = live[width + 1 : cells.size - width - 1]
    for offset in around:
        shifted = cells[width + 1 + offset :]
        for cell in range(inner.size):
            inner[cell] += shifted[cell] == ALIVE

    # A cell's rank only falls. It is queued again each time, and stale entries are skipped.
    queues, lengths = np.empty((_NO_RANK, cells.size), np.int32), np.zeros(_NO_RANK, np.int64)
    for cell in range(cells.size):
        rank = _rank(live[cell], growing) if cells[cell] == old else _NO_RANK
        if rank < _NO_RANK:
            queues[rank, lengths[rank]] = cell
            lengths[rank] += 1

    remaining, rank = abs(change), 0
    while remaining and rank < _NO_RANK:
        if not lengths[rank]:
            rank += 1
            continue
        pick = int(random.random() * lengths[rank])
        cell = queues[rank, pick]
        lengths[rank] -= 1
        queues[rank, pick] = queues[rank, lengths[rank]]
        if cells[cell] != old:
            continue
        cells[cell] = new
        remaining -= 1
        for offset in around:
            other = cell + offset
            was = _rank(live[other], growing)
            live[other] += step
            now = _rank(live[other], growing)
            if cells[other] == old and now < was:
                queues[now, lengths[now]] = other
                lengths[now] += 1
                rank = min(rank, now)


@kernel
def translate(
    world: np.ndarray, rows: int, columns: int, elasticity: float, random: np.random.Generator
) -> None:
    """Carry the live cells a whole number of rows and columns.

    They go one cell at a time along one axis or the other, so a body slides along a wall. Area is
    conserved, except for what leaves the grid.
    """
    cells, width = world.ravel(), world.shape[1]
    total = abs(rows) + abs(columns)
    for step in range(total):
        if (step + 1) * abs(rows) // total > step * abs(rows) // total:
            _push(cells, width, np.sign(rows) * width, elasticity, random)
        else:
            _push(cells, width, np.sign(columns), elasticity, random)


def carry_freely(world: np.ndarray, rows: int, columns: int) -> None:
    """`translate` in one move, for a world with no obstacle."""
    alive = np.roll(world == ALIVE, (rows, columns), (0, 1))
    alive[slice(rows) if rows >= 0 else slice(rows, None)] = False
    alive[:, slice(columns) if columns >= 0 else slice(columns, None)] = False
    np.copyto(world, alive, where=world != OUTSIDE)


@kernel
def _push(
    cells: np.ndarray, width: int, ahead: int, elasticity: float, random: np.random.Generator
) -> None:
    """Move every live cell one step, the foremost first."""
    alive, contacts = np.empty(cells.size, np.int64), np.empty(cells.size, np.int64)
    alive_count = contact_count = 0
    for cell in range(cells.size):
        if cells[cell] == ALIVE:
            alive[alive_count], contacts[contact_count] = cell, cell
            alive_count += 1
            contact_count += cells[cell + ahead] == OBSTACLE
    alive, contacts = alive[:alive_count], contacts[:contact_count]
    if elasticity == 0:
        _hold_bodies(cells, width, contacts)
    for index in range(len(alive)):
        cell = alive[len(alive) - 1 - index if ahead > 0 else index]
        if cells[cell] == _HELD:
            cells[cell] = ALIVE
        elif cells[cell + ahead] == EMPTY:
            cells[cell], cells[cell + ahead] = EMPTY, ALIVE
        elif cells[cell + ahead] == OUTSIDE:
            cells[cell] = EMPTY
    for contact in contacts:
        if random.random() < elasticity:
            side = width + 1 - abs(ahead)
            _squeeze(cells, int(contact), ahead, side if random.random() < 0.5 else -side)


@kernel
def _hold_bodies(cells: np.ndarray, width: int, contacts: np.ndarray) -> None:
    """Mark each connected body that touches an obstacle, so that it stops intact."""
    stack = np.empty(cells.size, np.int64)
    count = len(contacts)
    for index in range(count):
        stack[index], cells[contacts[index]] = contacts[index], _HELD
    while count:
        count -= 1
        cell = stack[count]
        for offset in _neighbours(width):
            if cells[cell + offset] == ALIVE:
                stack[count], cells[cell + offset] = cell + offset, _HELD
                count += 1


@kernel
def _squeeze(cells: np.ndarray, contact: int, ahead: int, side: int) -> None:
    """Move the last cell of a blocked line sideways, to the gap nearest its contact."""
    if cells[contact] != ALIVE:
        return
    tail = contact
    while cells[tail - ahead] == ALIVE:
        tail -= ahead
    best, nearest = -1, cells.size
    for back in range((contact - tail) // ahead):
        for direction in (side, -side):
            cell, distance = contact - back * ahead, back
            while cells[cell] == ALIVE and distance < nearest:
                cell, distance = cell + direction, distance + 1
            if cells[cell] == EMPTY and distance < nearest:
                best, nearest = cell, distance
    if best >= 0:
        cells[tail], cells[best] = EMPTY, ALIVE
