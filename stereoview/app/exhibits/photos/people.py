"""The people, the chosen one's faces, and the buttons that name, merge and split them."""

from string import ascii_lowercase

import numpy as np

from stereoview.app.exhibits.photos.board import GROUND, Board, Spot, square, tiles
from stereoview.app.exhibits.photos.shelf import counted, filling
from stereoview.app.page import outline_of
from stereoview.scene import colours
from stereoview.scene.camera import Rect
from stereoview.scene.drawables import Patch

_PEOPLE, _FACES = 24, 36  # to a page
_KEYS = {c: c for c in f"{ascii_lowercase}-'."} | {
    "Space": " ",
    "Delete": "\b",
    "Cancel": "\x1b",
    "Keep": "\n",
}


def portraits(board: Board, people: np.ndarray, middles: np.ndarray, side: float) -> None:
    """Someone who is only named in XMP has no face, and gets a blank."""
    firsts = board.shelf.album.faces.person.drop_duplicates()
    face_of = dict(zip(firsts, firsts.index, strict=True))
    draw = board.shelf.face_drawer(np.array([face_of[p] for p in people if p in face_of], int))
    blank = np.full((1, 1, 3), colours.HATCH[:3], np.uint8)

    def portrait(person: int, size: tuple[int, int]) -> np.ndarray:
        return draw(face_of[person], size) if person in face_of else filling(blank, size)

    board.cards(people, portrait, middles, side, colours.HATCH)


def show_people(board: Board) -> None:
    shelf, settings, room, unit = board.shelf, board.settings, board.room, board.page.unit
    album, count = shelf.album, len(shelf.album.names)
    board.title = counted(count, "person", "people")
    if not count:
        board.notice = "There are no faces in these pictures"
        return
    person = shelf.person(settings.browser.person)
    # In a merge the pages turn, and the chosen one stays.
    leafed = settings.hand.leafed if settings.hand.merging else None
    first = min(person if leafed is None else leafed, count - 1) // _PEOPLE * _PEOPLE
    people = np.arange(first, min(first + _PEOPLE, count))
    board.heading(
        f"Pick who else is {shelf.called(person)}" if settings.hand.merging else "People",
        room.x,
        room.y + 20 * unit,
    )
    turns = [
        {"leafed": at} if settings.hand.merging else {"person": shelf.reference(at)}
        for at in _pages_beside(first, _PEOPLE, count)
    ]
    _pager(board, room.y, first, len(people), count, turns)
    upper = Rect(room.x, room.y + 52 * unit, room.width, 0.47 * room.height - 52 * unit)
    middles, side = tiles(upper, len(people), 190 * unit, 50 * unit)
    portraits(board, people, middles, side)
    for each, (x, y) in zip(people.tolist(), middles.tolist(), strict=True):
        ink, foot = colours.EVENT if each == person else colours.INK, y + side / 2
        board.text(shelf.called(each), x, foot + 18 * unit, 20, ink, "mm", width=1.12 * side)
        board.text(f"{album.people.photos[each]:,}", x, foot + 42 * unit, 18, anchor="mm")
        rect = square(np.array([x, y]), side + 4 * unit)
        board.lines(outline_of(rect) * (each == person), colours.EVENT, 5)
        merges = settings.hand.merging and each != person
        board.spots.append(
            Spot(rect, f"merge {each}" if merges else {"person": shelf.reference(each)})
        )
    _show_person(board, person, _lower_room(board))
    board.subtitle = f"{counted(len(album.faces), 'face')} in {counted(len(shelf), 'picture')}"
    board.words += [
        "Under each name is the number of their pictures.",
        "Pick the faces that are someone else's, then Split. With none picked, it takes those "
        "least like the rest.",
        "Edits are saved at once, and undo takes them back.",
    ]


def _lower_room(board: Board) -> Rect:
    room = board.room
    return Rect(room.x, room.y + 0.49 * room.height, room.width, 0.51 * room.height)


def _pages_beside(first: int, each: int, count: int) -> list[int]:
    pages = -(-count // each)
    return [(first // each + step) % pages * each for step in (-1, 1)]


def _pager(board: Board, y: float, first: int, shown: int, count: int, turns: list[dict]) -> None:
    if shown == count:
        return
    right, unit = board.room.right - 12 * board.page.unit, board.page.unit
    for at, sign, turn in zip((108, 50), "‹›", turns, strict=True):  # noqa: RUF001
        board.button(sign, Rect(right - at * unit, y, 50 * unit, 40 * unit), turn)
    words = f"{first + 1:,} to {first + shown:,} of {count:,}"
    board.text(words, right - 124 * unit, y + 20 * unit, anchor="rm")


def _show_person(board: Board, person: int, room: Rect) -> None:
    shelf, hand, unit = board.shelf, board.settings.hand, board.page.unit
    faces = np.flatnonzero(shelf.album.faces.person == person)
    x, y = room.x + 14 * unit, room.y + 12 * unit
    board.drawables.append(Patch(room, GROUND))
    name_width = min(300 * unit, 0.22 * room.width)
    board.text(shelf.called(person), x, y + 20 * unit, 26, colours.EVENT, "lm", True, name_width)
    split = f"Split {len(hand.marked)}" if hand.marked else "Split"
    buttons = {"Name": "name", "Merge": "merge", split: "split", "Forget edits": "forget"}
    pitch = min(140 * unit, 0.105 * room.width)
    for at, (words, command) in enumerate(buttons.items()):
        width = (1.4 if command == "forget" else 0.94) * pitch
        rect = Rect(x + name_width + 10 * unit + at * pitch, y, width, 40 * unit)
        board.button(words, rect, command, command == "merge" and hand.merging)
    if not len(faces):
        board.text("The pictures' own notes name them, but mark no face.", x, y + 90 * unit)
        return
    at = int(np.argmax(faces == board.settings.browser.face))
    first = at - at % _FACES
    shown = faces[first : first + _FACES]
    turns = [{"face": int(faces[at])} for at in _pages_beside(first, _FACES, len(faces))]
    _pager(board, y, first, len(shown), len(faces), turns)
    below = Rect(x, y + 56 * unit, room.width - 20 * unit, room.height - 72 * unit)
    middles, side = tiles(below, len(shown), 190 * unit)
    board.cards(shown, shelf.face_drawer(shown), middles, side, colours.HATCH)
    for face, middle in zip(shown.tolist(), middles, strict=True):
        rect = square(middle, side + 4 * unit)
        board.lines(outline_of(rect) * (face in hand.marked), colours.SAMPLE_HIGH, 6)
        board.spots.append(Spot(rect, f"mark {face}"))


def keyboard_over(board: Board) -> Board:
    """Letters to pick, so that a gamepad can give a name."""
    keys, unit = Board(board.shelf, board.settings, board.page, board.room), board.page.unit
    room = board.room._replace(height=0.48 * board.room.height)
    cover = room._replace(x=room.x - 12 * unit, width=room.width + 24 * unit)
    keys.drawables.append(Patch(cover, colours.BACKGROUND))
    width, height = room.width / 11, room.height / 3
    for at, (words, letter) in enumerate(_KEYS.items()):
        x, y = room.x + at % 11 * width, room.y + at // 11 * height
        rect = Rect(x, y, max(width - 8 * unit, 1), max(height - 8 * unit, 1))
        keys.button(words.capitalize(), rect, f"type {letter}", len(words) > 1)
    return keys
