"""Apply `start`, `end` and `box` to coordinates."""

import numpy as np

from stereoview.data.axes import wrapped
from stereoview.data.coast import Box
from stereoview.dates import is_dated, period, span_text
from stereoview.errors import DataError, SettingError
from stereoview.reading import Selection


def within_dates(times: np.ndarray, selection: Selection) -> np.ndarray:
    kept = np.ones(len(times), bool)
    if (selection.start or selection.end) and not is_dated(times):
        raise SettingError("The data has no dates, so start and end cannot apply. Leave them out.")
    if selection.start:
        kept &= times >= period(selection.start)[0]
    if selection.end:
        kept &= times <= period(selection.end)[1]
    return kept


def no_dates_error(times: np.ndarray, selection: Selection) -> DataError:
    return DataError(
        f"Nothing lies between {selection.start or 'the start'} and {selection.end or 'the end'}: "
        f"the data runs from {span_text(np.sort(times))}. Change start or end."
    )


def box_near(box: Box, extent: Box) -> Box:
    """`box` with east beyond west, turned by whole circles to lie over the data's extent."""
    west, south, east, north = box
    width = (east - west) % 360 or 360
    if east < west and width > 180:
        raise SettingError(
            f"In the box {box_text(box)}, west lies east of east. "
            f"Did you mean {box_text((east, south, west, north))}?"
        )
    middle = (extent[0] + extent[2]) / 2
    west = wrapped(west + width / 2, middle) - width / 2
    # WEST,EAST,SOUTH,NORTH is as common a habit, and often passes for a huge box.
    if box[0] < box[1] and box[2] < box[3]:
        slack = max(extent[2] - extent[0], extent[3] - extent[1], 1)

        def fits(lon: tuple[float, ...], lat: tuple[float, ...]) -> bool:
            lons, lats = wrapped(np.array(lon), middle), np.array(lat)
            gaps = (extent[0] - lons, lons - extent[2], extent[1] - lats, lats - extent[3])
            return bool(np.max(gaps) <= slack)

        if fits(box[:2], box[2:]) and not fits(box[::2], box[1::2]):
            raise SettingError(
                "A box is WEST,SOUTH,EAST,NORTH, and this one reads like WEST,EAST,SOUTH,NORTH. "
                f"Did you mean {box_text((box[0], box[2], box[1], box[3]))}?"
            )
    return west, south, west + width, north


def empty_box_error(box: Box, extent: Box) -> DataError:
    return DataError(
        f"Nothing lies in the box {box_text(box)}: the data covers {box_text(extent)} "
        "(WEST,SOUTH,EAST,NORTH). Move or widen the box."
    )


def box_text(box: Box) -> str:
    return ",".join(f"{side:.5g}" for side in box)
