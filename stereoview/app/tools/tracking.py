"""Follow picked objects: their outlines on the map, their paths through the cube."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stereoview.analysis.tracking import Break, Tracker
from stereoview.analysis.tracking.export import write_tracks
from stereoview.app.comparison import Comparison
from stereoview.app.marks import Label
from stereoview.app.page import Key
from stereoview.app.plot import Curve, Plot, joined
from stereoview.app.running import Start
from stereoview.app.tools.base import Result, Tool, edged, origin_frame
from stereoview.data.quantity import number_text
from stereoview.dates import frame_text
from stereoview.errors import SettingError
from stereoview.files import unused_name
from stereoview.scene import colours
from stereoview.scene.drawables import Colour, Dots
from stereoview.scene.outlines import outline_of_cells
from stereoview.scene.settings import Settings
from stereoview.scene.space import Space
from stereoview.workers import Progress

_MOST_TOLD = 4  # objects whose numbers are given under the plot
_OR_GO_ON = 'or set "At a break" to "go on".'


def tracker_of(comparison: Comparison, settings: Settings, picks: Any) -> Tracker:
    """It refuses a pick on land, cloud or empty water."""
    field = comparison.truth.field
    return Tracker(field, list(picks), settings["level"], settings["probability"])


class Tracking(Tool):
    title = "Track objects"

    def _tracked(
        self, comparison: Comparison, settings: Settings, progress: Progress
    ) -> tuple[Tracker, Break | None, Any]:
        picks, ask = settings.tools.pick or (), bool(settings.tools.ask)

        def run() -> tuple[Tracker, Break | None, Any]:
            tracker = tracker_of(comparison, settings, picks)
            return tracker, tracker.run(ask=ask, progress=progress), tracker.table()

        return self._memo.get("tracks", (picks, ask, comparison.threshold("truth", settings)), run)

    def shown(
        self, comparison: Comparison, settings: Settings, progress: Progress
    ) -> tuple[Comparison, Settings]:
        """Objects are picked and followed in the observations, so both eyes show those."""
        return comparison, settings if settings["origin"] == "track" else settings.but(eyes="truth")

    def start(self, comparison: Comparison, settings: Settings, progress: Progress) -> Start | None:
        if not settings.tools.pick:
            raise SettingError(
                "Nothing is tracked, so nothing can start the automaton. Pick first."
            )
        tracker, _, table = self._tracked(comparison, settings, progress)
        frame = origin_frame(comparison, settings, int(table.frame.min()))
        if not tracker.patches(frame):
            raise SettingError("No tracked object is in the frame that the automaton starts at.")
        return self._memo.get("start", (tracker, frame), lambda: Start(frame, tracker.mask(frame)))

    def result(
        self, comparison: Comparison, settings: Settings, start: Start | None, progress: Progress
    ) -> Result:
        if not settings.tools.pick:
            return Result(words=["Pick one object or more on the map, then play to follow them."])
        tracker, broke, table = self._tracked(comparison, settings, progress)
        space, now, in_cube = comparison.space, settings["time"], settings["scene"] == "cube"
        marks: list[Any] = []
        for number, rows in (table if in_cube else table[table.frame <= now]).groupby("object"):
            if in_cube or rows.frame.iloc[-1] == now:
                marks += _path(table, rows, _colour(number), space, in_cube)
        for number, patch in tracker.patches(now).items():
            outline = space.cell_places(
                outline_of_cells(patch.cells) + np.array([patch.left, patch.top])
            )
            height = np.full((*outline.shape[:2], 1), space.axes[2][now] * in_cube)
            marks += edged(np.concatenate([outline, height], axis=2), _colour(number), 3)

        def save(stem: str) -> list[Path]:
            kinds = ("picks", ".toml"), ("tracks", ".csv"), ("tracks", ".geojson")
            paths = [
                unused_name(f"{stem}-{name}", suffix) for name, suffix in kinds[: 2 + space.placed]
            ]
            whole = tracker
            if broke:  # what the picks replay to, which waits at no break
                whole = tracker_of(comparison, settings, settings.tools.pick)
                whole.run()
            whole.save_picks(paths[0])
            for path in paths[1:]:
                write_tracks(whole.table(), path)
            return paths

        words, notice = _facts(table[table.frame == now], tracker.units), ""
        if broke and now == broke.frame:
            notice = f"{broke.reason} Pick again."
            words.append(f"To go on, pick again, {_OR_GO_ON}")
        elif broke and now > broke.frame:
            notice = f"The track waits at its break, on {frame_text(space.times, broke.frame)}."
            words = [f"To go on, step back to the break and pick again, {_OR_GO_ON}"]
        return Result(
            marks,
            [Key(colours.INK, "Hidden: estimated", "dot")] * bool(table.hidden.any()),
            _plot(table, comparison.times[now]),
            words,
            notice=notice,
            pause_at=broke.frame if broke else None,
            save=save,
        )


def _colour(number: Any) -> Colour:
    return colours.OBJECTS[(int(number) - 1) % len(colours.OBJECTS)]


def _path(table: Any, rows: Any, colour: Colour, space: Space, in_cube: bool) -> list[Any]:
    """From where its parent last was, to where it is or to what it merged into."""

    def places(some: Any) -> np.ndarray:
        floor = space.on_floor(np.column_stack(space.near((some.x, some.y))))
        return np.column_stack([floor, space.axes[2][some.frame] * in_cube])

    first, last = rows.iloc[0], rows.iloc[-1]
    before = table[table.object.isin([first.parent]) & (table.frame == first.frame - 1)]
    after = table[table.object.isin([last.into]) & (table.frame == last.frame + 1) & in_cube]
    own, hidden = places(rows), rows.hidden.to_numpy(bool)
    return [
        *edged(joined(np.vstack([places(before), own, places(after)])), colour, 3),
        Dots(own[~hidden], colour, 7),
        Dots(own[hidden], colours.INK, 9),
        *[Label(str(first.object), own[-1], colour)] * (in_cube or pd.isna(last.into)),
    ]


def _plot(table: Any, now: Any) -> Plot:
    curves = []
    for number, rows in table.groupby("object"):
        curves.append(Curve(rows.time, rows.correlation, _colour(number), width=2.5))
        # A track breaks where its correlation falls below half of the one before.
        half = rows.correlation.ffill().shift() / 2
        curves.append(
            Curve(rows.time, half, colours.RULE, "" if curves[1:] else "half the last", 1.5)
        )
    breaks = table[table.broke]
    marked = Curve(breaks.time, breaks.correlation.fillna(0), colours.INK, "break", 0, 9)
    return Plot("Correlation with its last shape", "", [marked, *curves], now, top=1)


def _facts(rows: Any, units: Any) -> list[str]:
    def told(row: Any) -> str:
        if row.hidden:
            return f"Object {row.object}: hidden"
        if np.isnan(row.area):
            return f"Object {row.object}: {'merged' if row.event == 'merge' else 'out of sight'}"
        area = f"{number_text(round(row.area, 1))} {units['area'].replace('2', '²')}"
        speed = f", {number_text(round(row.speed, 2))} {units['speed']}"
        return f"Object {row.object}: {area}" + speed * bool(np.isfinite(row.speed))

    return [*map(told, rows.nlargest(_MOST_TOLD, "area").itertuples())] or [
        "No object in this frame."
    ]
