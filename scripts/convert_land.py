"""Convert Natural Earth's land polygons from TopoJSON into assets/land.npz.

    npm pack world-atlas@2.0.2 && tar xzf world-atlas-2.0.2.tgz
    python scripts/convert_land.py package/land-10m.json assets/land.npz

Points stay on the source's integer grid, and are stored as steps from the point before.
"""

import json
import sys
from pathlib import Path

import numpy as np


def flatten(ring: np.ndarray, turn: int) -> np.ndarray:
    """Undo a ring's jumps at the antimeridian, and close one that circles the south pole."""
    ring = np.column_stack([np.unwrap(ring[:, 0], period=turn), ring[:, 1]])
    if ring[0, 0] == ring[-1, 0]:
        return ring
    return np.vstack([ring, [ring[-1, 0], -turn], [ring[0, 0], -turn], ring[0]])


def main(source: str, target: str) -> None:
    topology = json.loads(Path(source).read_text(encoding="utf-8"))
    scale, origin = (np.array(topology["transform"][key]) for key in ("scale", "translate"))
    arcs = [np.cumsum(arc, axis=0) for arc in topology["arcs"]]
    rings, holes = [], []
    for geometry in topology["objects"]["land"]["geometries"]:
        for polygon in geometry["arcs"]:
            for place, numbers in enumerate(polygon):
                ring = np.vstack([arcs[n] if n >= 0 else arcs[~n][::-1] for n in numbers])
                rings.append(flatten(ring, round(360 / scale[0])))
                holes.append(place > 0)
    steps = np.diff(np.vstack(rings), axis=0, prepend=0).astype("<i4")
    np.savez_compressed(
        target,
        steps=steps.T.copy(),
        lengths=[len(ring) for ring in rings],
        holes=holes,
        scale=scale,
        origin=origin,
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
