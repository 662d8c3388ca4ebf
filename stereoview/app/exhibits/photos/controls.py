"""The browser's knobs, sliders and actions."""

from typing import Any, get_args

import numpy as np

from stereoview.albums import Weights
from stereoview.app.exhibits.base import Pixel, Stage
from stereoview.app.exhibits.photos.board import Board, Target
from stereoview.app.exhibits.photos.eigen import chosen_face
from stereoview.app.tools.column import rows_of
from stereoview.errors import SettingError
from stereoview.input.actions import Action
from stereoview.input.changes import cycle, restore
from stereoview.input.knobs import Knob, choice, ladder
from stereoview.options import options_of
from stereoview.scene import colours
from stereoview.scene.browsing import BrowserSettings as Settings
from stereoview.scene.browsing import View
from stereoview.scene.camera import Rect
from stereoview.scene.drawables import Drawable, Patch

Seen = Stage[Settings, Board]

WEIGHTS = tuple(options_of(Weights))
_RUNGS = 0, 0.1, 0.25, 0.5, 0.75, 1


def target_at(stage: Seen, at: Pixel | None) -> Target | None:
    board = stage.content
    if not at:
        return None
    if board.islands and stage.room.holds(*at):
        return board.islands.target_at(stage, at)
    return board.target_at(at)


def entered(settings: Settings, board: Board, photo: int | None) -> Settings:
    """Only that picture's group."""
    selection = board.selection
    if photo is None or not selection or selection.labels[photo] < 0:
        raise SettingError("Point at a picture to go into its group.")
    if len(selection.groups) == 1:
        raise SettingError("These pictures are one group. Lower the cut to part them.")
    inside = *(board.settings.browser.inside or ()), board.shelf.files[photo]
    return settings.but(inside=inside, photo=None, **_FRONT)


def enter(settings: Settings, amount: float, stage: Seen) -> Settings:
    board, target = stage.content, target_at(stage, stage.pointer)
    if settings.browser.photo:
        target = board.shelf.number(settings.browser.photo)
    return entered(settings, board, target if isinstance(target, int) else None)


def back(settings: Settings, amount: float = 1, stage: object = None) -> Settings:
    """Out of a large picture, or else of a merge, or else of a group."""
    if settings.browser.photo:
        return settings.but(photo=None)
    if settings.hand.merging or settings.hand.marked:
        return settings.but(merging=False, marked=())
    return settings.but(inside=(settings.browser.inside or ())[:-1])


def step_events(settings: Settings, steps: float, stage: Seen) -> Settings:
    """By one; or where there are hundreds, by a twentieth."""
    if not (selection := stage.content.selection):
        return settings
    count = settings.cutting.events or int(selection.events.max()) + 1
    count += int(np.sign(steps)) * max(count // 20, 1)
    return settings.but(events=np.clip(count, 1, len(selection.shelf)))


def step_item(settings: Settings, steps: float, stage: Seen) -> Settings:
    """The next person, face or picture, whichever the view is about."""
    shelf, own, step = stage.content.shelf, settings.browser, int(np.sign(steps))
    if own.view == "people" and not own.photo:
        count = len(shelf.album.names)
        person = (shelf.person(own.person) + step) % max(count, 1)
        return settings.but(person=shelf.reference(person)) if count else settings
    if own.view == "eigenfaces" and not own.photo:
        count = len(shelf.album.faces)
        return (
            settings.but(face=(chosen_face(shelf, settings) + step) % count) if count else settings
        )
    selection = stage.content.selection
    photos = shelf.in_time[selection.labels[shelf.in_time] >= 0] if selection else shelf.in_time
    found = np.flatnonzero(photos == (shelf.number(own.photo) if own.photo else -1))
    at = found[0] + step if len(found) else min(step, 0)
    return settings.but(photo=shelf.files[photos[at % len(photos)]])


def step_components(settings: Settings, steps: float, stage: Seen) -> Settings:
    most = stage.content.most_components
    used = min(settings.browser.components, most) + int(np.sign(steps))
    return settings.but(components=np.clip(used, 0, most)) if most else settings


def _level(settings: Settings, steps: float, stage: Seen) -> Settings:
    step = step_components if settings.browser.view == "eigenfaces" else step_events
    return step(settings, steps, stage)


def _is_held(name: str, stage: Seen) -> bool:
    """Whether any picture has what a weight weighs."""
    traits = stage.content.shelf.album.traits
    held = (
        *np.any(traits.known, 0).tolist(),
        True,
        traits.people is not None,
        traits.tags is not None,
    )
    return bool(held[WEIGHTS.index(name)])


def _weight(name: str) -> Knob:
    knob = ladder(name, name.removesuffix("_weight").capitalize(), _RUNGS)
    return Knob(
        knob.label,
        lambda s, stage: knob.text(s, stage) if _is_held(name, stage) else "none",
        knob.step,
    )


def _events_text(settings: Settings, stage: Seen) -> str:
    selection = stage.content.selection
    return f"{selection.events.max() + 1:,}" if selection else ""


def _person_text(settings: Settings, stage: Seen) -> str:
    shelf = stage.content.shelf
    return shelf.called(shelf.person(settings.browser.person))[:20] if shelf.album.names else "none"


_FRONT: dict[str, Any] = {"zoom": 1, "pan": (0, 0)}
_VIEWS = {name: name for name in get_args(View)} | {"faces": "faces over time"}
_VIEW, _WEIGHING = choice("view", "View", _VIEWS), [*map(_weight, WEIGHTS)]
_GROUPING = _VIEW, *_WEIGHING, Knob("Events", _events_text, step_events)
_NEIGHBOURS = ladder("neighbours", "Neighbours", (1, 2, 4, 8, 15, 24, 48))
_OF_FACES = {
    "people": (_VIEW, Knob("Person", _person_text, step_item)),
    "eigenfaces": (
        _VIEW,
        Knob("Face", lambda s, stage: f"{chosen_face(stage.content.shelf, s):,}", step_item),
        Knob(
            "Rebuilt from",
            lambda s, stage: f"{min(s['components'], stage.content.most_components)}",
            step_components,
        ),
        choice(
            "eigenfaces", "Shown in", {"grey": "grey", "tinted": "blue and red", "colour": "colour"}
        ),
    ),
}


def knobs_of(settings: Settings) -> tuple[Knob, ...]:
    if settings.browser.photo:
        return *_GROUPING[:-1], _NEIGHBOURS
    return _OF_FACES.get(settings.browser.view, _GROUPING)


def sliders_of(stage: Seen) -> dict[str, Rect]:
    """Each weight's lies in its knob's row, between the label and the value."""
    knobs = knobs_of(stage.settings)
    if _WEIGHING[0] not in knobs or not stage.settings.subject.overlay:
        return {}
    return {
        name: row._replace(x=row.x + 0.27 * row.width, width=0.44 * row.width)
        for name, row in zip(WEIGHTS, rows_of(len(knobs), stage.page)[1:], strict=False)
        if _is_held(name, stage)
    }


def slider_drawables(stage: Seen) -> list[Drawable]:
    drawables, unit = list[Drawable](), stage.page.unit
    for name, rect in sliders_of(stage).items():
        track = rect._replace(y=rect.y + rect.height / 2 - 3 * unit, height=6 * unit)
        filled = track._replace(width=track.width * min(stage.settings[name], 1))
        handle = Rect(filled.right - 4 * unit, track.y - 7 * unit, 8 * unit, 20 * unit)
        drawables += map(
            Patch, (track, filled, handle), (colours.HATCH, colours.EVENT, colours.INK)
        )
    return drawables


def _weighing(index: int, keys: str, pad: str, hint: str = "") -> Action:
    knob = _WEIGHING[index]
    name = WEIGHTS[index].replace("_", "-")
    return Action(name, f"Weight of {knob.label.lower()}", knob.step, keys, "", pad, 3, True, hint)


# fmt: off
ACTIONS = (
    Action("scene", "Previous, next view", cycle("view"), "shift+tab tab", "", "x y", hint="view"),
    _weighing(0, "shift+t t", "rb+left-stick-x", "weigh time"),
    _weighing(1, "shift+g g", "rb+left-stick-y"),
    _weighing(2, "shift+c c", "rb+right-stick-x"),
    _weighing(3, "shift+v v", "rb+right-stick-y"),
    _weighing(4, "shift+e e", "rb+lt rb+rt"),
    Action("clear", "Usual weights and cut", restore(*WEIGHTS, "events", "event_cut"),
           "backspace", "", "lb+left-stick-click"),
    Action("level", "Fewer, more events", _level,
           "[ ]", "ctrl+wheel", "rb+dpad-down rb+dpad-up", 8, whole=True, hint="events"),
    Action("time", "Step: picture, person, face", step_item,
           ", .", "shift+wheel", "lb+dpad-up lb+dpad-down", 5, whole=True),
    Action("plane", "Into the picture's group", enter,
           "x", "middle-click", "lb+a", hint="into a group"),
    Action("uncut", "Back", back, "z", "", "b", hint="back"),
    Action("play", "Rebuild the face", "rebuild", "space", "", "lb+y"),
    Action("name", "Name the person", "name", "f2"),
    Action("merge", "Merge with another", "merge", "f3"),
    Action("split", "Split the person", "split", "f4"),
)
# fmt: on
