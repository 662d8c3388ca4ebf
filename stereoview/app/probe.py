"""Read both channels at a place in the picture."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from stereoview.app.comparison import Comparison
from stereoview.app.content import Content
from stereoview.app.jobs import LatestJob
from stereoview.app.page import page_of
from stereoview.data.quantity import number_text
from stereoview.dates import frame_text
from stereoview.errors import StereoviewError
from stereoview.scene.camera import View
from stereoview.scene.region import region_of
from stereoview.scene.ticks import place_text

_STEPS_ALONG_RAY = 4000
_STALE = 0.25  # seconds of reading, after which the reading before it is no longer shown


@dataclass(frozen=True, eq=False)
class Reading:
    """Values are NaN where missing. `sim` is None where no simulation is shown."""

    cell: tuple[int, int, int]  # frame, row, column
    truth: float
    sim: float | None
    filled: bool
    point: np.ndarray  # in the scene


class Prober:
    """Reads in the background, since an archive's frame may have to come from its file."""

    def __init__(
        self, on_done: Callable[[], object], on_error: Callable[[StereoviewError], object]
    ) -> None:
        self._job, self._on_error = LatestJob[tuple[Reading | None]](on_done), on_error
        self._aimed: object = None
        self._reading: Reading | None = None

    def aim(self, content: Content, ray: np.ndarray, read: Callable[[], Reading | None]) -> None:
        """`read` is called only if the content or the ray is new."""
        if (aimed := (content, np.ravel(ray).tolist())) != self._aimed:
            self._aimed = aimed
            self._job.request(lambda _: (read(),))

    def rest(self) -> None:
        self._aimed = None

    def latest(self, content: Content, patience: float = 0) -> Reading | None:
        try:
            if found := self._job.result(patience * (self._job.busy_for < patience)):
                (self._reading,) = found
        except StereoviewError as error:
            self._reading = None
            self._on_error(error)
        # Time may since have lost its last frames, with a forecast.
        is_gone = self._reading and self._reading.cell[0] >= len(content.comparison.times)
        if self._aimed is None or is_gone or self._job.busy_for > _STALE:
            self._reading = None
        return self._reading

    def close(self) -> None:
        self._job.close()


def read_at(content: Content, view: View, x: float, y: float) -> Reading | None:
    """The map's cell under a pixel; in the cube, the first surface there, or else the floor."""
    subject = content.settings.subject
    on_map = subject.scene == "map" and subject.overlay
    if on_map and not page_of(content.settings.but(size=view.size)).map.holds(x, y):
        return None
    return read_along(content, *view.ray(x, y))


def read_along(content: Content, near: np.ndarray, far: np.ndarray) -> Reading | None:
    """The same, on the way from one point of the scene to another."""
    comparison, subject, now = (
        content.comparison,
        content.settings.subject,
        content.settings["time"],
    )
    space, cube = comparison.space, comparison.cube_space

    def cells_at(points: np.ndarray, axes: Any, shape: tuple[int, ...]) -> tuple[np.ndarray, ...]:
        nearest = [
            np.searchsorted((a[1:] + a[:-1]) / 2, points[..., i]) for i, a in enumerate(axes)
        ]
        return tuple(
            np.minimum(n, count - 1) for n, count in zip(nearest[::-1], shape, strict=True)
        )

    def reading(point: np.ndarray, frame: int | None = None) -> Reading:
        own_frame, row, column = map(
            int, cells_at(point, space.axes, (len(space.times), len(space.y), len(space.x)))
        )
        frame = own_frame if frame is None else frame
        values = {
            side: float(s.values.frame(frame)[row, column]) for side, s in content.sources.items()
        }
        doubt = content.sources["truth"].values.doubt
        filled = bool(
            doubt and "filled" in comparison.truth.field.coords and doubt(frame)[row, column]
        )
        return Reading((frame, row, column), values["truth"], values.get("sim"), filled, point)

    if subject.scene == "cube":
        points = np.linspace(near, far, _STEPS_ALONG_RAY)
        points = points[region_of(space, subject).holds(points)]
        inside = [
            values[cells_at(points, cube.axes_with_gaps, values.shape)]
            >= content.sources[side].threshold
            for side, values in content.cubes.items()
        ]
        hits = np.flatnonzero(np.any(inside, 0))
        if hits.size:
            return reading(points[hits[0]])
        if not subject.overlay or near[2] <= 0:
            return None
    if near[2] * far[2] >= 0:
        return None
    floor = near + (far - near) * near[2] / (near[2] - far[2])
    low, high = space.cell_edges
    return reading(floor, now) if ((floor[:2] >= low) & (floor[:2] <= high)).all() else None


def reading_lines(comparison: Comparison, reading: Reading) -> list[str]:
    (frame, row, column), space = reading.cell, comparison.space
    place = place_text(space.x[column], space.y[row]) if space.placed else f"x {column}, y {row}"
    observed = "not observed" if np.isnan(reading.truth) else comparison.truth.text(reading.truth)
    source = (
        "Filled in"
        if reading.filled
        else "Power ratio"
        if "period" in comparison.truth.field.attrs
        else comparison.truth.field.attrs.get("reading", "Observed")
    )
    lines = [f"{place}, {frame_text(comparison.times, frame)}", f"{source}: {observed}"]
    if reading.sim is None:
        return lines
    simulated = comparison.truth.text(reading.sim)
    if comparison.sim_is_probability:
        simulated = f"probability {number_text(round(reading.sim, 2))}"
    return [*lines, f"Simulated: {'none' if np.isnan(reading.sim) else simulated}"]
