"""Carry a whole world one way, with its collisions. Area is conserved, but for what leaves."""

import numpy as np

from stereoview.kernels import kernel
from stereoview.sim.rules import ALIVE, EMPTY, HELD, OBSTACLE, OUTSIDE, neighbours


@kernel
def translate(
    world: np.ndarray, rows: int, columns: int, elasticity: float, random: np.random.Generator
) -> bool:
    """Carry the live cells a whole number of rows and columns, and tell whether any was blocked.

    They go one cell at a time along one axis or the other, so a body slides along a wall.
    """
    cells, width = world.ravel(), world.shape[1]
    down, across = np.sign(rows) * width, np.sign(columns)
    shores = _shore(cells, width, down), _shore(cells, width, across)
    total, collided = abs(rows) + abs(columns), False
    for step in range(total):
        vertical = (step + 1) * abs(rows) // total > step * abs(rows) // total
        shore = shores[0 if vertical else 1]
        contacts = shore[cells[shore] == ALIVE]
        _push(cells, width, down if vertical else across, contacts, elasticity, random)
        collided |= len(contacts) > 0
    return collided


def carry_freely(world: np.ndarray, rows: int, columns: int) -> None:
    """`translate` in one move, for a world with no obstacle."""
    alive = np.roll(world == ALIVE, (rows, columns), (0, 1))
    alive[slice(rows) if rows >= 0 else slice(rows, None)] = False
    alive[:, slice(columns) if columns >= 0 else slice(columns, None)] = False
    np.copyto(world, alive, where=world != OUTSIDE)


@kernel
def _shore(cells: np.ndarray, width: int, ahead: int) -> np.ndarray:
    """The open cells that have an obstacle just ahead."""
    here, there = cells[width : cells.size - width], cells[width + ahead :]
    facing = np.empty(here.size, np.bool_)
    for cell in range(here.size):
        facing[cell] = (here[cell] <= ALIVE) & (there[cell] == OBSTACLE)
    return np.flatnonzero(facing) + width


@kernel
def _push(
    cells: np.ndarray,
    width: int,
    ahead: int,
    contacts: np.ndarray,
    elasticity: float,
    random: np.random.Generator,
) -> None:
    """Move every live cell one step, but for the lines that are backed up behind a contact."""
    if elasticity == 0:
        hold_bodies(cells, width, contacts)
    for cell in contacts:
        while cells[cell] == ALIVE:
            cells[cell] = HELD
            cell -= ahead
    here = cells[width : cells.size - width]
    behind = cells[width - ahead : cells.size - width - ahead].copy()
    for cell in range(here.size):
        state = here[cell]
        moved = np.uint8(ALIVE if behind[cell] == ALIVE else EMPTY)
        here[cell] = moved if state <= ALIVE else np.uint8(ALIVE) if state == HELD else state
    for contact in contacts:
        if random.random() < elasticity:
            side = width + 1 - abs(ahead)
            _squeeze(cells, int(contact), ahead, side if random.random() < 0.5 else -side)


@kernel
def hold_bodies(cells: np.ndarray, width: int, contacts: np.ndarray) -> None:
    """Mark each connected body that touches an obstacle, so that it stops intact."""
    stack = np.empty(cells.size, np.int64)
    count = len(contacts)
    for index in range(count):
        stack[index], cells[contacts[index]] = contacts[index], HELD
    while count:
        count -= 1
        cell = stack[count]
        for offset in neighbours(width):
            if cells[cell + offset] == ALIVE:
                stack[count], cells[cell + offset] = cell + offset, HELD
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
