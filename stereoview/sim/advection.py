"""Carry each live cell its own way, as a field of currents does. Area is conserved."""

import numpy as np

from stereoview.kernels import kernel
from stereoview.sim.rules import ALIVE, EMPTY, HELD, OBSTACLE, OUTSIDE
from stereoview.sim.transport import hold_bodies

_WHOLE = 2**15  # a cell, in the units in which fractions are kept
_MOST_SEARCHED = 200  # live cells that a crowded one looks through for room
_GONE = -1


def no_fractions(world: np.ndarray) -> np.ndarray:
    """Where within its cell each live cell lies, along both axes."""
    return np.zeros((world.size, 2), np.int16)


@kernel
def advect(
    world: np.ndarray,
    fractions: np.ndarray,
    moves: np.ndarray,
    extra: tuple[float, float],
    clearance: np.ndarray,
    elasticity: float,
    random: np.random.Generator,
) -> bool:
    """Move each live cell, with its fraction, and tell whether any was blocked.

    A cell slides along the obstacles in its way. One whose place is taken goes to the nearest
    gap; or, with no gap near, or if it is pressed against a wall and does not yield, it stays.

    Parameters
    ----------
    moves : ndarray, shape (H, W, 2)
        Rows and columns, without the world's rim. `extra` is added to all.
    clearance : ndarray of int, shape (H, W)
        The moves along rows and columns that it takes to reach an obstacle.
    """
    cells, width = world.ravel(), world.shape[1]
    origins = np.flatnonzero(cells == ALIVE)
    targets, blocked = np.empty_like(origins), np.zeros(len(origins), np.bool_)
    carried = np.empty((len(origins), 2), np.int16)
    y = 0
    for index, cell in enumerate(origins):
        while cell >= (y + 1) * width:
            y += 1
        x = cell - y * width
        down = moves[y - 1, x - 1, 0] + extra[0] + fractions[cell, 0] / _WHOLE
        across = moves[y - 1, x - 1, 1] + extra[1] + fractions[cell, 1] / _WHOLE
        rows, columns = int(np.floor(down + 0.5)), int(np.floor(across + 0.5))
        carried[index, 0], carried[index, 1] = (down - rows) * _WHOLE, (across - columns) * _WHOLE
        if abs(rows) + abs(columns) >= clearance[y - 1, x - 1]:
            targets[index], blocked[index] = _walk(cells, width, int(cell), rows, columns)
        elif 0 <= y + rows < len(world) and 0 <= x + columns < width:
            targets[index] = cell + rows * width + columns
        else:
            targets[index] = _GONE
    collided = bool(blocked.any())
    if collided and elasticity == 0:
        hold_bodies(cells, width, origins[blocked])
        for index, cell in enumerate(origins):
            if cells[cell] == HELD:
                targets[index], blocked[index] = cell, True
    _settle(cells, width, origins, targets, blocked, elasticity, random)

    # A cell that is born later takes the usual fraction, so that it keeps pace with the rest.
    down = across = 0.0
    for index in range(len(origins)):
        down, across = down + carried[index, 0], across + carried[index, 1]
    usual = np.int16(down / max(len(origins), 1)), np.int16(across / max(len(origins), 1))
    for place in range(cells.size):
        fractions[place, 0], fractions[place, 1] = usual
    for index, cell in enumerate(targets):
        if cell != _GONE:
            fractions[cell, 0], fractions[cell, 1] = carried[index, 0], carried[index, 1]
    return collided


@kernel
def _walk(cells: np.ndarray, width: int, cell: int, rows: int, columns: int) -> tuple[int, bool]:
    """Where a cell ends that leaves out each step into an obstacle, and whether it met one."""
    total, blocked = abs(rows) + abs(columns), False
    for step in range(total):
        vertical = (step + 1) * abs(rows) // total > step * abs(rows) // total
        ahead = cell + (np.sign(rows) * width if vertical else np.sign(columns))
        if cells[ahead] == OUTSIDE:
            return _GONE, False
        blocked |= cells[ahead] == OBSTACLE
        cell = cell if cells[ahead] == OBSTACLE else ahead
    return cell, blocked


@kernel
def _settle(
    cells: np.ndarray,
    width: int,
    origins: np.ndarray,
    targets: np.ndarray,
    blocked: np.ndarray,
    elasticity: float,
    random: np.random.Generator,
) -> None:
    """Give every moving cell a place of its own, which `targets` then holds."""
    for cell in origins:
        cells[cell] = EMPTY
    owners, crowded, count = np.empty(cells.size, np.int64), np.empty_like(origins), 0
    for index, cell in enumerate(targets):
        if cell == _GONE or cells[cell] == OUTSIDE:
            targets[index] = _GONE
        elif cells[cell] == EMPTY:
            cells[cell], owners[cell] = ALIVE, index
        else:
            crowded[count], count = index, count + 1
    queue = np.empty(_MOST_SEARCHED + 4, np.int64)
    for index in crowded[:count]:
        pressed = blocked[index] or blocked[owners[targets[index]]]
        draw = random.random()
        yields = not pressed or random.random() < elasticity
        cell = _nearest_gap(cells, width, targets[index], int(4 * draw), queue) if yields else _GONE
        # One that stays takes its old place back, so whichever moved there must stay as well.
        cell = origins[index] if cell == _GONE else cell
        while cells[cell] == ALIVE:
            evicted = owners[cell]
            owners[cell], targets[index] = index, cell
            index, cell = int(evicted), origins[evicted]
        cells[cell], owners[cell], targets[index] = ALIVE, index, cell


@kernel
def _nearest_gap(cells: np.ndarray, width: int, start: int, turn: int, queue: np.ndarray) -> int:
    """The nearest empty cell that can be reached through live ones. `turn` breaks ties."""
    sides, gap = (1, width, -1, -width), _GONE
    queue[0], cells[start], done, count = start, HELD, 0, 1
    while gap == _GONE and done < count < _MOST_SEARCHED:
        for side in range(4):
            cell = queue[done] + sides[(side + turn) % 4]
            if cells[cell] == EMPTY:
                gap = cell
            elif cells[cell] == ALIVE:
                queue[count], cells[cell], count = cell, HELD, count + 1
        done += 1
    for index in range(count):
        cells[queue[index]] = ALIVE
    return gap
