"""The dendrogram of events and sub-events, and the matrix of distances in its order."""

from dataclasses import replace

import numpy as np

from stereoview.app.exhibits.base import Pixel
from stereoview.app.exhibits.dendrogram import Dendrogram
from stereoview.app.exhibits.photos.board import Board
from stereoview.app.page import outline_of
from stereoview.scene import colours
from stereoview.scene.camera import Rect
from stereoview.scene.drawables import Drawable, Lines, Patch, Text
from stereoview.scene.ticks import round_numbers

_MOST_ROWS = 500
_BESIDE = 11  # pictures along the matrix's side


def show_events(board: Board) -> None:
    assert board.selection
    selection, shelf, unit = board.selection, board.shelf, board.page.unit
    photos = np.sort(selection.photos)
    if len(photos) < 2:
        board.notice = "A dendrogram needs two pictures or more"
        return
    tree = board.dendrogram = Dendrogram(
        selection.branches,
        lambda item, size: shelf.draw(int(photos[item]), size),
        lambda item: shelf.files[photos[item]],
        board.room,
        board.page,
    )
    board.drawables += tree.drawables(selection.events[photos])
    frame, count = tree.frame, selection.count(selection.sub_events)
    turns = np.diff(selection.sub_events[selection.photos], prepend=-1).astype(bool).cumsum() % 2
    shades = np.array([colours.HATCH, colours.INK], np.uint8)[_stretched(turns, frame.height), None]
    board.drawables.append(Patch(frame._replace(x=frame.right + 24 * unit, width=6 * unit), shades))
    line = tree.cut(count)[0]
    assert isinstance(line, Lines)
    dashes = np.linspace(frame.y, frame.bottom, 80)
    ends = np.column_stack([np.full(80, line.segments[0, 0, 0]), dashes])
    if count > selection.count(selection.events):
        board.lines(ends.reshape(-1, 2, 2), colours.SOFT_INK, 2)
    board.finders.append(lambda at: None if (i := tree.item_at(at)) is None else int(photos[i]))
    board.words.append(
        "Drag the cut. Each colour is an event, and the dashed cut parts it into sub-events, which "
        "the thin strip marks."
    )


def cut_line(board: Board, height: float | None) -> list[Drawable]:
    """It follows the pointer at once, ahead of the colours."""
    assert board.dendrogram
    assert board.selection
    selection = board.selection
    if height is None:
        height = selection.grouping.cut_of(board.settings.cutting)
    return [
        replace(part, text=part.text.replace("cluster", "event"))
        if isinstance(part, Text)
        else part
        for part in board.dendrogram.cut(selection.count(selection.events), height)
    ]


def _stretched(values: np.ndarray, length: float) -> np.ndarray:
    """The value in the middle of each of that many equal steps."""
    count = max(round(length), 1)
    return values[((np.arange(count) + 0.5) * len(values) / count).astype(int)]


def show_matrix(board: Board) -> None:
    assert board.selection
    selection, room, unit = board.selection, board.room, board.page.unit
    edge = 92 * unit
    side = max(round(min(room.width - edge - 200 * unit, room.height - edge)), 1)
    frame = Rect(
        round(room.x + edge + (room.width - edge - side) / 4), round(room.y + edge), side, side
    )
    rows = _stretched(selection.photos, min(len(selection.photos), _MOST_ROWS))
    distances = selection.grouping.between(rows, rows)
    farthest, ramp = float(distances.max()) or 1, colours.value_palette(None)[0, ::-1]
    picks = _stretched(np.arange(len(rows)), side)
    shades = np.rint(255 * distances / farthest).astype(np.uint8)
    inks, strip = selection.inks[rows[picks]], 10 * unit
    board.drawables += [
        Patch(frame, ramp[shades[np.ix_(picks, picks)]]),
        Patch(Rect(frame.x - 1.4 * strip, frame.y, strip, side), inks[:, None].copy()),
        Patch(Rect(frame.x, frame.y - 1.4 * strip, side, strip), inks[None].copy()),
    ]
    changes = np.diff(selection.events[rows], prepend=-1, append=-1)
    starts = np.flatnonzero(changes) * side / len(rows)
    blocks = [
        outline_of(Rect(frame.x + start, frame.y + start, length, length))
        for start, length in zip(starts, np.diff(starts), strict=False)
        if length > 8 * unit
    ]
    board.lines(np.reshape(blocks, (-1, 2, 2)), colours.INK, 2)

    beside = _stretched(selection.photos, min(len(rows), _BESIDE))
    along = (np.arange(len(beside)) + 0.5) * side / len(beside)
    card, out = min(64 * unit, 0.88 * side / len(beside)), np.full(len(beside), -56 * unit)
    middles = frame[:2] + np.r_[np.c_[out, along], np.c_[along, out]]
    board.pictures(np.tile(beside, 2), middles, card)

    bar = Rect(frame.right + 40 * unit, frame.y + side / 4, 24 * unit, side / 2)
    board.drawables.append(Patch(bar, ramp[:, None].copy()))
    board.heading("Distance", bar.x, bar.y - 34 * unit)
    for value in round_numbers(0, farthest, 6).tolist():
        board.text(f"{value:g}", bar.right + 10 * unit, bar.y + bar.height * value / farthest)

    def row_at(at: Pixel) -> int | None:
        return int(rows[picks[int(at[1] - frame.y)]]) if frame.holds(*at) else None

    board.finders.append(row_at)
    board.words.append("Brighter is more alike. The outlined squares are events.")
    if any(np.ptp(1 * has[rows]) for has in (board.shelf.is_dated, board.shelf.is_placed)):
        board.words.append("A picture that lacks a time or a place may show as a stripe.")
    if len(rows) < len(selection.photos):
        board.words.append(f"The rows are {len(rows)} pictures, evenly spaced.")
