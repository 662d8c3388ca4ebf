"""Where to look for each body, and which of its neighbours to keep an eye on."""

from dataclasses import replace

import numpy as np

from stereoview.analysis.tracking.correlation import locate
from stereoview.analysis.tracking.patches import Window, around
from stereoview.analysis.tracking.sighting import Body, Frame, Sighting

LEAST_SHARE = 0.15  # of a body's size, for a piece or a neighbour to count as an object
LEAST_CELLS = 4

_NEIGHBOURS = 4  # bystanders watched for each object


def _spread(body: Body, frames: float) -> float:
    return float(np.sqrt(body.doubt * frames**2 + 1 + (body.radius / 4) ** 2))


def reach(body: Body, frames: float = 1) -> int:
    return int(min(3 * _spread(body, frames), 100) + body.radius + 12)


def found(body: Body, others: list[Body], frame: Frame, frames: float) -> Body:
    """`body` moved to where it fits best, with what that teaches of its velocity."""
    forecast = body.carry + body.velocity * frames
    window = body.look.moved(np.rint(forecast)).window.widened(reach(body, frames))
    scene = frame.shaded(window)
    for other in others:  # as if under cloud, so that they neither attract nor repel
        taken = other.outskirts if body.passing and other.passing else other.mask
        taken = taken.moved(np.rint(other.carry + other.velocity * frames))
        here = scene.cells[taken.window.index_in(window)]
        here[taken.cells[window.index_in(taken.window)]] = np.nan
    match = locate(body.look, scene, forecast, _spread(body, frames))
    # A Kalman filter, which trusts a match less the more of the body was hidden.
    doubt = body.doubt + (0.15 + 0.02 * body.velocity @ body.velocity) * frames
    waited = frames * (1 + body.hidden + body.lost)
    error = (0.3 + (body.radius / 20) ** 2) / max(match.weight, 1e-6) ** 2 / waited**2
    gain = doubt / (doubt + error)
    velocity = body.velocity + gain * (match.shift - forecast) / waited
    return replace(
        body.moved(match.shift), velocity=velocity, doubt=doubt * (1 - gain), steps=body.steps + 1
    )


def sight(frame: Frame, bodies: list[Body]) -> Sighting:
    """The part of a frame around some bodies, or all of it where an object runs out of that."""
    window = around(b.look.window.widened(2 * reach(b) if b.number else 4) for b in bodies)
    sighting = Sighting(frame, window, bodies)
    touched = (np.flatnonzero(sighting.overlaps(body.mask)) for body in bodies if body.number)
    if any(sighting.is_cut_off(int(piece)) for pieces in touched for piece in pieces):
        return Sighting(frame, frame.window, bodies)
    return sighting


def with_bystanders(bodies: list[Body], sighting: Sighting) -> list[Body]:
    """The objects, and their nearest neighbours of a size that could be mistaken for them."""
    objects = [body for body in bodies if body.number]
    watched = [body for body in bodies if not body.number]
    free = sighting.sizes_seen >= LEAST_CELLS
    for body in bodies:
        free &= sighting.overlaps(body.mask) == 0
    kept: dict[Body | int, Body] = {}
    for body in objects:
        large = np.flatnonzero(free & (sighting.sizes >= LEAST_SHARE * body.size)).tolist()
        windows: dict[Body | int, Window] = {other: other.mask.window for other in watched}
        windows |= {piece: sighting.window_of(piece) for piece in large}
        own = body.look.window
        gaps = {
            key: max(w.top - own.bottom, own.top - w.bottom, w.left - own.right, own.left - w.right)
            for key, w in windows.items()
        }
        for key in sorted(gaps, key=gaps.__getitem__)[:_NEIGHBOURS]:
            if gaps[key] <= 2 * reach(body) and key not in kept:
                kept[key] = (
                    key if isinstance(key, Body) else sighting.body([key], velocity=body.velocity)
                )
    return objects + list(kept.values())
