"""The column's upper part: the clusters, and for a field's cells a map of those that pass."""

import numpy as np

from stereoview.app.exhibits.cards import cluster_inks
from stereoview.app.exhibits.explorer.entries import PLAIN, cluster_ink
from stereoview.app.exhibits.explorer.lists import CHOSEN, ROW, Board
from stereoview.app.exhibits.explorer.overlay import ENVELOPE, GROUND
from stereoview.app.exhibits.explorer.selection import Selection
from stereoview.app.page import ring
from stereoview.scene import colours
from stereoview.scene.camera import Rect
from stereoview.scene.drawables import Patch


class CellMap:
    """North is up, and a degree of longitude is as long as it is at the grid's middle."""

    def __init__(self, selection: Selection, room: Rect) -> None:
        series = selection.level.series
        assert series.grid is not None
        assert series.cells is not None
        rows, columns = series.grid.shape
        aspect = 1.0
        if {"lon", "lat"} <= set(series.grid.coords) and min(rows, columns) > 1:
            lon, lat = series.grid.lon.values, series.grid.lat.values
            aspect = abs((lon[1] - lon[0]) / (lat[1] - lat[0])) * np.cos(np.radians(lat.mean()))
        rect = room.fitting((1000 * columns * aspect, 1000 * rows))
        self.rect = rect._replace(y=room.y, width=max(rect.width, 1), height=max(rect.height, 1))
        cells = np.full((rows, columns), -1)
        cells[tuple(series.cells.T)] = np.arange(len(series))
        down, across = (
            ((np.arange(pixels) + 0.5) * count / pixels).astype(int)
            for pixels, count in ((self.rect.height, rows), (self.rect.width, columns))
        )
        self._series = cells[::-1][np.ix_(down, across)]  # in each pixel
        shares = (series.cells[:, ::-1] + 0.5) / (columns, -rows) + (0, 1)
        self._middles = self.rect[:2] + shares * self.rect[2:]

    def draw(self, board: Board, selection: Selection) -> None:
        clusters, page = selection.clusters, board.page
        inks = cluster_inks(clusters.labels) if clusters else np.array(PLAIN)
        inks = np.vstack([np.where(selection.kept[:, None], inks, ENVELOPE), GROUND])
        board.add(Patch(self.rect, inks.astype(np.uint8)[self._series]))
        if selection.focus is not None:
            around = ring(self._middles[selection.focus], 9 * page.unit)
            board.add(page.lines(around, colours.BLACK, 6), page.lines(around, colours.INK, 3))

    def series_at(self, at: tuple[float, float]) -> int | None:
        if not self.rect.holds(*at):
            return None
        series = int(self._series[int(at[1] - self.rect.y), int(at[0] - self.rect.x)])
        return None if series < 0 else series


def cluster_list(board: Board, selection: Selection, room: Rect) -> None:
    """A click on a row gives the focus to its first member."""
    if not (clusters := selection.clusters) or room.height < ROW * board.page.unit:
        return
    rows, sizes, labels = board.rows(room), clusters.sizes, clusters.labels[selection.listed]
    passing = np.bincount(labels, minlength=len(sizes))
    if len(sizes) > len(rows):
        board.row(rows.pop(), "", f"and {len(sizes) - len(rows):,} more")
    for label, row in enumerate(rows[: len(sizes)]):
        if selection.focus is not None and clusters.labels[selection.focus] == label:
            board.add(Patch(row, CHOSEN))
        count = f"{passing[label]:,} of " * int(passing[label] < sizes[label]) + f"{sizes[label]:,}"
        board.row(row, f"Cluster {label}", count, cluster_ink(label))
        if passing[label]:
            board.spots.append((row, int(selection.listed[(labels == label).argmax()])))
