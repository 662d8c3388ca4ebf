"""The eigenfaces, and one face rebuilt from them step by step."""

from typing import TYPE_CHECKING

import numpy as np

from stereoview.app.exhibits.photos.board import Board, Spot, square, tiles
from stereoview.app.exhibits.photos.shelf import Shelf, counted, filling
from stereoview.scene import colours
from stereoview.scene.browsing import MOST_EIGENFACES, BrowserSettings
from stereoview.scene.camera import Rect

if TYPE_CHECKING:
    from stereoview.analysis.faces import Eigenfaces

_MOST_FITTED, _SHOWN = 800, 19
_STEPS = 0, 1, 2, 3, 5, 10, 20, 35, 60


def fitted_eigenfaces(shelf: Shelf, colour: bool) -> "Eigenfaces | None":
    if not (count := len(shelf.album.faces)):
        return None
    from stereoview.analysis.faces import eigenfaces  # which takes seconds

    faces = np.linspace(0, count - 1, min(count, _MOST_FITTED)).astype(int)
    return eigenfaces(shelf.album.scan.crops(faces), MOST_EIGENFACES, colour=colour)


def chosen_face(shelf: Shelf, settings: BrowserSettings) -> int:
    """By default, the chosen person's first."""
    if settings.browser.face is not None:
        return settings.browser.face
    persons = shelf.album.faces.person.to_numpy()
    return int(np.argmax(np.r_[persons == shelf.person(settings.browser.person), False]))


def show_eigenfaces(board: Board, found: "Eigenfaces | None") -> None:
    shelf, own, room, unit = board.shelf, board.settings.browser, board.room, board.page.unit
    board.title = counted(len(shelf.album.faces), "face")
    if not found or not (count := len(found.components)):
        board.notice = "Eigenfaces need two different faces or more"
        return
    board.most_components, used = count, min(own.components, count)
    face = chosen_face(shelf, board.settings)
    crop = shelf.album.scan.crops([face])[0]
    steps = [*(step for step in _STEPS if step < count), count]
    *rebuilt, now = found.reconstruction(crop, [*steps, used])

    first = max(used - 1, 0) // _SHOWN * _SHOWN  # the page turns as more are used
    shown = range(first, min(first + _SHOWN, count))
    board.heading(
        f"The mean face, and eigenfaces {first + 1} to {shown.stop}", room.x, room.y + 14 * unit
    )
    upper = Rect(room.x, room.y + 38 * unit, room.width, 0.43 * room.height - 38 * unit)
    pictures = [rebuilt[0], *found.pictures(own.eigenfaces == "tinted")[shown]]
    shares = (f"{at + 1}: {found.explained[at]:.1%}" for at in shown)
    _row(board, upper, pictures, ["Mean", *shares], [0, *(at + 1 for at in shown)], used)

    top, person = upper.bottom + 22 * unit, int(shelf.album.faces.person[face])
    board.heading(f"A face of {shelf.called(person)}, rebuilt", room.x, top)
    pair = Rect(room.x, top + 24 * unit, 0.48 * room.width, room.bottom - top - 24 * unit)
    original = crop if own.eigenfaces == "colour" else _in_grey(crop)
    names = ["The face", f"From {counted(used, 'eigenface')}"]
    middles, side = _row(board, pair, [original, now], names, [], used)
    board.spots.append(Spot(square(middles[0], side), int(shelf.album.faces.photo[face])))
    board.spots.append(Spot(square(middles[1], side), "rebuild"))
    rest = pair._replace(x=room.x + 0.5 * room.width, width=0.5 * room.width)
    _row(board, rest, rebuilt, [f"{step}" for step in steps], steps, used)
    held = found.explained[:used].sum()
    board.subtitle = f"{used} of {counted(count, 'eigenface')} hold {held:.0%} of the variation"
    board.words += [
        "Under each eigenface is its share of the variation between the faces.",
        "Pick the rebuilt face to watch it grow from the mean.",
    ]


def _in_grey(crop: np.ndarray) -> np.ndarray:
    from stereoview.analysis.faces.poses import greys

    return greys(crop[None].astype(np.float32))[0].round().astype(np.uint8)


def _row(
    board: Board,
    room: Rect,
    pictures: list[np.ndarray],
    names: list[str],
    steps: list[int],
    used: int,
) -> tuple[np.ndarray, float]:
    """Picking one rebuilds the face up to its step."""
    unit = board.page.unit
    middles, side = tiles(room, len(pictures), 400 * unit, 24 * unit)
    inks = [colours.EVENT if step == used else colours.HATCH for step in steps] or colours.HATCH
    items = np.arange(len(pictures))
    board.cards(items, lambda item, size: filling(pictures[item], size), middles, side, inks)
    for name, (x, y) in zip(names, middles.tolist(), strict=True):
        board.text(name, x, y + side / 2 + 18 * unit, 20, anchor="mm", width=1.12 * side)
    for step, middle in zip(steps, middles, strict=False):
        board.spots.append(Spot(square(middle, side), {"components": step}))
    return middles, side
