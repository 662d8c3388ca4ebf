"""The timeline, and faces over time."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from stereoview.app.exhibits.photos.board import FAINT, GROUND, Board, Spot, square
from stereoview.app.exhibits.photos.people import portraits
from stereoview.app.exhibits.photos.shelf import counted
from stereoview.scene import colours
from stereoview.scene.camera import Rect
from stereoview.scene.drawables import Patch
from stereoview.scene.ticks import round_numbers, time_ticks

_BARS = 100
_MOST_PEOPLE = 9


@dataclass(frozen=True)
class _Axis:
    frame: Rect
    ends: np.ndarray

    @classmethod
    def of(cls, times: np.ndarray, frame: Rect) -> "_Axis":
        margin = max(np.ptp(times) // 30, np.timedelta64(60, "s"))
        return cls(frame, np.array([times.min() - margin, times.max() + margin]))

    def shares(self, times: Any) -> Any:
        return (times - self.ends[0]) / (self.ends[1] - self.ends[0])

    def x(self, times: Any) -> Any:
        return self.frame.x + self.frame.width * self.shares(times)

    def draw(self, board: Board) -> None:
        frame, unit = self.frame, board.page.unit
        ticks = [
            (self.x(t), words) for t, words in time_ticks(self.ends, int(frame.width / 130 / unit))
        ]
        board.lines([((x, frame.y), (x, frame.bottom)) for x, _ in ticks], FAINT, 1)
        board.lines([((frame.x, frame.bottom), (frame.right, frame.bottom))])
        for x, words in ticks:
            board.text(words, x, frame.bottom + 22 * unit, anchor="mm")

    def bars(self, board: Board, photos: np.ndarray, height: float, title: str) -> None:
        """How many fall in each step of time, in the colour of most of them."""
        assert board.selection
        frame, unit, width = self.frame, board.page.unit, self.frame.width / _BARS
        steps = (self.shares(board.shelf.times[photos]) * _BARS).astype(int)
        most = np.bincount(steps, minlength=1).max() or 1
        for step in np.unique(steps).tolist():
            labels = board.selection.labels[photos[steps == step]]
            ink = colours.CLUSTERS[np.bincount(labels).argmax() % len(colours.CLUSTERS)]
            tall = max(height * len(labels) / most, 3 * unit)
            bar = Rect(frame.x + step * width, frame.bottom - tall, max(0.85 * width, 1), tall)
            board.drawables.append(Patch(bar, ink))
        for count in round_numbers(0, most, 3, whole=True).tolist():
            y = frame.bottom - height * count / most
            board.text(f"{count:,.0f}", frame.x - 10 * unit, y, 20, anchor="rm")
        board.text(title, frame.x, frame.bottom - height - 20 * unit)


def show_timeline(board: Board) -> None:
    assert board.selection
    shelf, photos, unit = board.shelf, board.selection.photos, board.page.unit
    room = board.tray(photos[~shelf.is_dated[photos]], "time")
    if not len(photos := photos[shelf.is_dated[photos]]):
        return
    frame = Rect(room.x + 56 * unit, room.y, room.width - 80 * unit, room.height - 44 * unit)
    axis, bars = _Axis.of(shelf.times[photos], frame), 0.17 * frame.height
    axis.draw(board)
    axis.bars(board, photos, bars, "Pictures")
    columns = 8 if len(photos) <= 12 else 16
    pitch, floor = frame.width / columns, frame.bottom - bars - 44 * unit
    rows = max(int((floor - frame.y - 26 * unit) / max(pitch, 1)), 1)
    slots = (axis.shares(shelf.times[photos]) * columns).astype(int)
    shown, middles = [], []
    for slot in np.unique(slots).tolist():
        own = photos[slots == slot]
        shown.append(pile := shelf.some(own, rows))
        x = frame.x + (slot + 0.5) * pitch
        middles += [(x, floor - (row + 0.5) * pitch) for row in range(len(pile))]
        if more := len(own) - len(pile):
            board.text(f"+{more:,}", x, floor - rows * pitch - 14 * unit, 20, anchor="mm")
    board.pictures(np.concatenate(shown), np.array(middles), 0.88 * pitch)
    board.words.append(
        "Times are the cameras' own. The wheel goes into a picture's group, and out."
    )


def show_faces(board: Board) -> None:
    assert board.selection
    shelf, selection, room, unit = board.shelf, board.selection, board.room, board.page.unit
    faces = shelf.album.faces
    faces = faces[selection.labels[faces.photo] >= 0]
    if not len(faces):
        board.notice = "There are no faces in these pictures"
        return
    photos, persons = faces.photo.to_numpy(), faces.person.to_numpy()
    is_dated = shelf.is_dated[photos]
    apart = 0 if is_dated.all() else 130 * unit if is_dated.any() else room.width - 280 * unit
    frame = Rect(
        room.x + 250 * unit, room.y, room.width - 280 * unit - apart, room.height - 44 * unit
    )
    counts, seen = np.bincount(persons), len(np.unique(persons))
    people = np.argsort(-counts, kind="stable")[: min(seen, _MOST_PEOPLE)]
    bars = 0.17 * frame.height * is_dated.any()
    pitch = min((frame.height - bars - 44 * unit) / len(people), 220 * unit)
    ys = frame.y + (np.arange(len(people)) + 0.5) * pitch
    # Faces of one moment would lie on each other.
    scatter = np.random.default_rng(0).uniform(-0.5, 0.5, len(photos)) * is_dated
    # Those with no time queue up evenly, so that they are not read as times.
    turns = faces.groupby([persons, is_dated]).cumcount().to_numpy()
    step = min(30 * unit, (apart - 64 * unit) / max(turns[~is_dated].max(initial=0), 1))
    x = frame.right + 44 * unit + step * turns
    if is_dated.any():
        axis = _Axis.of(shelf.times[photos[is_dated]], frame)
        axis.draw(board)
        axis.bars(board, photos[is_dated], bars, "All faces")
        x[is_dated] = axis.x(shelf.times[photos[is_dated]])
    if apart:
        tray = frame._replace(x=frame.right + 24 * unit, width=apart - 24 * unit)
        board.drawables.append(Patch(tray, GROUND))
        board.text("No time", tray.x + tray.width / 2, tray.bottom + 22 * unit, anchor="mm")
        board.words.append(f"Set apart: {counted(int((~is_dated).sum()), 'face')} with no time.")
    board.lines([((frame.x, y), (frame.right + apart, y)) for y in ys], FAINT)
    rows = np.full(len(counts), -1)
    rows[people] = np.arange(len(people))
    own = rows[persons] >= 0
    y = ys[rows[persons]] + 0.6 * pitch * scatter
    board.dots(photos[own], np.c_[x, y][own], selection.inks[photos[own]])
    side = min(0.86 * pitch, 96 * unit)
    middles = np.c_[np.full(len(ys), room.x + side / 2 + 4 * unit), ys]
    portraits(board, people, middles, side)
    for person, middle in zip(people.tolist(), middles, strict=True):
        left, name = middle[0] + side / 2 + 14 * unit, shelf.called(person)
        board.text(name, left, middle[1], 22, colours.INK, width=frame.x - left)
        rect = square(middle, side)._replace(width=frame.x - room.x)
        board.spots.append(Spot(rect, {"view": "people", "person": shelf.reference(person)}))
    whose = counted(seen, "person", "people")
    rest = f" The rows are the {len(people)} seen most." * (seen > len(people))
    board.words.append(f"{counted(len(faces), 'face')} of {whose}.{rest}")
