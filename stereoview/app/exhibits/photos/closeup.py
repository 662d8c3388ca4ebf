"""One picture, large, with its faces outlined and its nearest neighbours beside it."""

import numpy as np

from stereoview.app.exhibits.photos.board import Board, Spot, tiles
from stereoview.app.exhibits.photos.shelf import filling
from stereoview.app.page import outline_of
from stereoview.scene import colours
from stereoview.scene.camera import Rect
from stereoview.scene.drawables import Patch
from stereoview.scene.fonts import fitted, text_width


def show_photo(board: Board) -> None:
    assert board.selection
    shelf, room, unit, own = board.shelf, board.room, board.page.unit, board.settings.browser
    photo = shelf.number(own.photo)
    others, distances = board.selection.grouping.nearest(photo, own.neighbours)
    large = room._replace(width=max(room.width * (0.74 if len(others) else 1), 1))
    pixels = shelf.picture(photo, round(max(large[2:])))
    frame = large.fitting(pixels.shape[1::-1])
    size = max(round(frame.width), 1), max(round(frame.height), 1)
    board.drawables.append(Patch(frame, filling(pixels, size)))
    board.spots.append(Spot(large, {"photo": None}))
    _outline_faces(board, photo, frame)
    if len(others):
        x, top = large.right + 28 * unit, 40 * unit
        board.heading("Nearest", x, room.y + 14 * unit)
        beside = Rect(x, room.y + top, room.right - x, room.height - top)
        middles, side = tiles(beside, len(others), 240 * unit, 22 * unit)
        board.pictures(others, middles, side)
        for (x, y), distance in zip(middles.tolist(), distances.tolist(), strict=True):
            board.text(f"{distance:.2f}", x, y + side / 2 + 17 * unit, 20, anchor="mm")
    board.title = f"Event {board.selection.events[photo]}"
    board.subtitle, *board.words = shelf.about(photo)
    board.words.append("Pick the large picture to go back.")


def _outline_faces(board: Board, photo: int, frame: Rect) -> None:
    faces, unit = board.shelf.album.faces, board.page.unit
    faces = faces[faces.photo == photo]
    edges = faces[["left", "top", "right", "bottom"]].to_numpy().clip(0, 1).reshape(-1, 2, 2)
    for face, person, box in zip(faces.index, faces.person, edges, strict=True):
        if np.ptp(box, axis=0).min() == 1 or not board.settings.subject.overlay:
            continue
        rect = Rect(*frame[:2] + box[0] * frame[2:], *np.ptp(box, axis=0) * frame[2:])
        board.lines(outline_of(rect), colours.EVENT, 2.5)
        x, y = rect.x + rect.width / 2, rect.bottom + 18 * unit
        name = fitted(board.shelf.called(person), 22 * unit, max(2 * rect.width, 140 * unit), True)
        half = text_width(name, round(22 * unit), True) / 2 + 8 * unit
        board.drawables.append(
            Patch(Rect(x - half, y - 15 * unit, 2 * half, 30 * unit), colours.PANEL)
        )
        board.text(name, x, y, 22, colours.INK, "mm", True)
        chosen = {"person": board.shelf.reference(person), "face": int(face)}
        board.spots.append(Spot(rect, {"view": "people", "photo": None, **chosen}))
