"""Read both channels at a place in the picture."""

from dataclasses import dataclass

import numpy as np

from stereoview.app.comparison import Comparison
from stereoview.app.content import Content
from stereoview.app.page import Page
from stereoview.data.quantity import number_text
from stereoview.dates import frame_text
from stereoview.scene.camera import View
from stereoview.scene.region import region_of

_STEPS_ALONG_RAY = 4000


@dataclass(frozen=True, eq=False)
class Reading:
    """Values are NaN where missing. `sim` is None where no simulation is shown."""

    cell: tuple[int, int, int]  # frame, row, column
    truth: float
    sim: float | None
    point: np.ndarray  # in the scene


def read_at(
    comparison: Comparison, content: Content, view: View, x: float, y: float
) -> Reading | None:
    """The map's cell under a pixel; in the cube, the first surface there, or else the floor."""
    space, subject, now = comparison.space, content.settings.subject, content.settings["time"]
    near, far = view.ray(x, y)

    def cells_at(points: np.ndarray) -> tuple[np.ndarray, ...]:
        nearest = [
            np.searchsorted((a[1:] + a[:-1]) / 2, points[..., i]) for i, a in enumerate(space.axes)
        ]
        return tuple(
            np.minimum(n, last - 1)
            for n, last in zip(nearest[::-1], comparison.truth.field.shape, strict=True)
        )

    def reading(point: np.ndarray, frame: int | None = None) -> Reading:
        own_frame, row, column = map(int, cells_at(point))
        frame = own_frame if frame is None else frame
        values = {side: float(s.frame(frame)[row, column]) for side, s in content.sources.items()}
        return Reading((frame, row, column), values["truth"], values.get("sim"), point)

    if subject.scene == "cube":
        points = np.linspace(near, far, _STEPS_ALONG_RAY)
        points = points[region_of(space, subject).holds(points)]
        gaps = space.axes_with_gaps[2][
            np.add.outer(space.gaps + 2 * np.arange(len(space.gaps)), (0, 1))
        ]
        points = points[np.searchsorted(gaps.ravel(), points[:, 2]) % 2 == 0]
        shown = [
            s for side, s in content.sources.items() if {side, "both"} & set(content.plan.roles)
        ]
        hits = np.flatnonzero(
            np.any([s.frames(None)[cells_at(points)] >= s.threshold for s in shown], 0)
        )
        if hits.size:
            return reading(points[hits[0]])
        if not subject.overlay or near[2] <= 0 or far[2] >= near[2]:
            return None
    elif subject.overlay and not Page(*view.size).map.holds(x, y):
        return None
    floor = near + (far - near) * near[2] / (near[2] - far[2])
    low, high = space.cell_edges
    return reading(floor, now) if ((floor[:2] >= low) & (floor[:2] <= high)).all() else None


def reading_lines(comparison: Comparison, reading: Reading) -> list[str]:
    (frame, row, column), space = reading.cell, comparison.space
    x, y = (space.x[column] + 180) % 360 - 180, space.y[row]
    place = (
        f"{abs(x):.2f}°{'EW'[int(x < 0)]} {abs(y):.2f}°{'NS'[int(y < 0)]}"
        if space.placed
        else f"x {column}, y {row}"
    )
    observed = "not observed" if np.isnan(reading.truth) else comparison.truth.text(reading.truth)
    lines = [f"{place}, {frame_text(comparison.times, frame)}", f"Observed: {observed}"]
    if reading.sim is None:
        return lines
    simulated = comparison.truth.text(reading.sim)
    if comparison.sim_is_probability:
        simulated = f"probability {number_text(round(reading.sim, 2))}"
    return [*lines, f"Simulated: {'none' if np.isnan(reading.sim) else simulated}"]
