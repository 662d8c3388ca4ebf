"""The record of a tracking run: a row and a packed mask for each frame and object."""

from typing import Any

import numpy as np
import pandas as pd

from stereoview.analysis.tracking.following import Outcome
from stereoview.analysis.tracking.ground import Ground
from stereoview.analysis.tracking.patches import Patch, Window
from stereoview.analysis.tracking.sighting import Frame

_COLUMNS = {
    "object": int,
    "x": float,
    "y": float,
    "area": float,
    "correlation": float,
    "hidden": bool,
    "broke": bool,
    "speed": float,
    "heading": float,
    "visible": float,
    "pieces": int,
    "event": str,
    "parent": "Int64",
    "into": "Int64",
    "frame": int,
    "reason": str,
}


class Log:
    def __init__(self, ground: Ground) -> None:
        self._ground = ground
        self._rows: dict[int, list[dict[str, Any]]] = {}
        self._masks: dict[int, dict[int, tuple[Window, np.ndarray]]] = {}

    def record(self, frame: int, outcomes: list[Outcome], view: Frame) -> None:
        """Set a frame's rows, in place of any that it had."""
        before = {row["object"]: row for row in self._rows.get(frame - 1, [])}
        rows, masks = [], {}
        for outcome in sorted(outcomes, key=lambda outcome: outcome.body.number):
            number = outcome.body.number
            mask = outcome.mask and view.afloat(outcome.mask)
            if mask:
                masks[number] = mask.window, np.packbits(mask.cells)
            rows.append(self._row(frame, outcome, mask, before.get(number)))
        self._rows[frame], self._masks[frame] = rows, masks

    def _row(
        self, frame: int, outcome: Outcome, mask: Patch | None, before: dict[str, Any] | None
    ) -> dict[str, Any]:
        body, hidden = outcome.body, outcome.event == "hidden"
        centre = mask.centre() if mask and not (hidden or body.passing) else body.centre
        if before and not body.passing and outcome.event in ("", "hidden"):
            velocity = (centre - before["centre"]) / self._ground.steps_before(frame)
        else:  # a split or a merge moves the centre, but nothing travels that far
            velocity = body.velocity if body.steps else np.full(2, np.nan)
        x, y = self._ground.place(centre)
        speed, heading = self._ground.motion(centre, velocity)
        return {
            "object": body.number,
            "centre": centre,
            "x": x,
            "y": y,
            "area": self._ground.area(mask) if mask else _area_at_end(outcome),
            "correlation": outcome.correlation,
            "hidden": hidden,
            "broke": bool(outcome.reason),
            "speed": speed,
            "heading": heading,
            "visible": outcome.visible,
            "pieces": outcome.pieces,
            "event": "" if hidden else outcome.event,
            "parent": outcome.parent,
            "into": outcome.into,
            "frame": frame,
            "reason": outcome.reason
            and f"Object {outcome.parent or body.number} {outcome.reason}.",
        }

    def table(self) -> pd.DataFrame:
        rows = [row for rows in list(self._rows.values()) for row in rows]
        table = pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)
        table.insert(0, "time", self._ground.times[table.frame.to_numpy()])
        return table

    def patches(self, frame: int) -> dict[int, Patch]:
        def unpacked(window: Window, bits: np.ndarray) -> Patch:
            cells = np.unpackbits(bits, count=int(np.prod(window.shape))).reshape(window.shape)
            return Patch(cells.view(bool), window.top, window.left)

        return {number: unpacked(*mask) for number, mask in self._masks.get(frame, {}).items()}


def _area_at_end(outcome: Outcome) -> float:
    """Zero for an object seen to vanish; unknown for one out of sight, or inside another."""
    return 0.0 if outcome.event in ("lost", "ashore") and outcome.visible > 0.5 else np.nan
