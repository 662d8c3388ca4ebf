"""The browser's session: picking, and the edits of people, which undo also takes back."""

from collections.abc import Callable
from dataclasses import replace

from stereoview.analysis.photos.album import MOST_LETTERS, Album
from stereoview.app.exhibits.base import Pixel
from stereoview.app.exhibits.photos import controls
from stereoview.app.exhibits.photos.board import Board, Target
from stereoview.app.exhibits.photos.exhibit import PhotoExhibit
from stereoview.app.exhibits.photos.people import keyboard_over
from stereoview.app.exhibits.talk import ExhibitTalk
from stereoview.data.photos.marks import Mark, change_marks, read_marks
from stereoview.errors import SettingError, StereoviewError
from stereoview.input.actions import Action
from stereoview.scene.browsing import BrowserSettings as Settings
from stereoview.scene.tour import Data, Tour

_REBUILD_SECONDS = 8


class PhotoTalk(ExhibitTalk[Settings, Board]):
    exhibit: PhotoExhibit

    def __init__(
        self, exhibit: PhotoExhibit, settings: Settings, data: Data, tour: Tour | None
    ) -> None:
        # For each edit: its step of undo, and the marks that it dropped and added.
        self._edits: list[tuple[object, set[Mark], set[Mark]]] = []
        self._named = 0
        super().__init__(exhibit, settings, data, tour)

    def between(self, start: Settings, end: Settings, share: float) -> Settings:
        """A face is rebuilt step by step, slowly where each step changes most."""
        if start["view"] == end["view"] == "eigenfaces" and share < 1:
            first, last = start["components"], end["components"]
            end = end.but(components=round((first + 1) * ((last + 1) / (first + 1)) ** share) - 1)
        return super().between(start, end, share)

    def perform(self, action: Action, amount: float, now: float) -> None:
        if self.exhibit.is_naming:  # the keys are typing, so this is the gamepad or the mouse
            if action.name == "uncut":
                self.type("\x1b", now)
        elif action.effect in ("name", "merge", "split", "rebuild"):
            self._pick(str(action.effect), now)
        elif action.effect == "dismiss" and not self.helping:
            self.change(object(), now, controls.back)
        else:
            super().perform(action, amount, now)

    def press(self, at: Pixel, now: float) -> bool:
        """A slider comes before the knob that it lies in."""
        if self.exhibit.is_naming:
            self.click(at, now)
            return True
        if self.shown and (drag := self.exhibit.grab(self.bounds(), at)):
            self._pressed, self._drag = object(), drag
            self.move(at, now)
            return True
        if self.shown and isinstance(self.shown[0].target_at(at), str):
            self.click(at, now)  # at once, or a quick second press would be a double click
            return True
        return super().press(at, now)

    def click(self, at: Pixel, now: float) -> None:
        if not self.shown:
            return
        if self.exhibit.is_naming:
            target = keyboard_over(self.shown[0]).target_at(at)
        else:
            target = controls.target_at(self.bounds(), at)
        if target is not None:
            self._pick(target, now)

    def _pick(self, target: Target, now: float) -> None:
        if isinstance(target, str):
            try:
                self._obey(*target.partition(" ")[::2], now)
            except StereoviewError as error:
                self.say(str(error), now, 6)
            return
        changes = {"photo": self.exhibit.shelf.files[target]} if isinstance(target, int) else target
        self.change(object(), now, lambda old: old.but(**changes))

    def _obey(self, command: str, what: str, now: float) -> None:
        board, settings, shelf = self.bounds().content, self.settings, self.exhibit.shelf
        person, hand = shelf.person(settings.browser.person), settings.hand
        if command == "back":
            self.change(object(), now, controls.back)
        elif command == "enter":
            self.change(object(), now, lambda old: controls.entered(old, board, int(what)))
        elif command == "type":  # there is no Shift to pick, so each word begins with a capital
            self.type(what if (self.typing or " ")[-1].isalpha() else what.upper(), now)
        elif command == "rebuild":
            if not board.most_components:
                raise SettingError("Choose the view of eigenfaces first.")
            ends = (settings.but(components=count) for count in (0, board.most_components))
            self._glide = next(ends), next(ends), now, _REBUILD_SECONDS
        elif settings.browser.view != "people" or settings.browser.photo or not shelf.album.names:
            raise SettingError("Choose someone in the view of people first.")
        elif command == "mark":
            self._pick({"marked": sorted({*hand.marked} ^ {int(what)}), "face": int(what)}, now)
        elif command == "name":
            self.exhibit.is_naming, self._named = True, person
            self.typing = shelf.album.names[person]
        elif command == "merge" and not what:
            self._pick({"merging": not hand.merging}, now)
        elif command == "merge":
            self._edit(person, lambda album: album.merge(person, int(what)), "Merged", now)
        elif command == "split":
            self._edit(person, lambda album: album.split(person, hand.marked or None), "Split", now)
        elif command == "forget":
            self._edit(person, lambda album: album.forget(person), "Edits forgotten", now)

    def _edit(self, person: int, change: Callable[[Album], Album], done: str, now: float) -> None:
        shelf, before = self.exhibit.shelf, set(read_marks())
        rows = shelf.album.rows(person).tolist()
        row = next((row for row in rows if row not in self.settings.hand.marked), rows[0])
        shelf.album = album = change(shelf.album)
        self._past.append(step := (self.settings, self.stop, len(self.stops)))
        self._edits.append((step, before - set(album.marks), set(album.marks) - before))
        person = album.person_at(row)
        self.set(person=shelf.reference(person), face=None, marked=(), merging=False)
        self.say(f"{done}, and saved", now)

    def _undo(self, now: float) -> None:
        if self._edits and self._past and self._edits[-1][0] is self._past[-1]:
            shelf, (_, dropped, added) = self.exhibit.shelf, self._edits[-1]
            try:
                marks = change_marks(lambda old: [*(m for m in old if m not in added), *dropped])
            except StereoviewError as error:
                self.say(str(error), now, 8)
                return
            shelf.album = replace(shelf.album, marks=marks)
            self._edits.pop()
        super()._undo(now)

    def message(self, now: float) -> str:
        if self.exhibit.is_naming:
            return f"Name (Enter keeps, Esc cancels): {(self.typing or '')[-50:]}|"
        return super().message(now)

    def type(self, text: str, now: float) -> None:
        name = self.typing or ""
        if not self.exhibit.is_naming:
            super().type(text, now)
        elif text not in "\n\x1b":
            self.typing = name[:-1] if text == "\b" else (name + text)[:MOST_LETTERS]
        else:
            self.exhibit.is_naming, self.typing, person = False, None, self._named
            try:
                if text == "\n" and name != self.exhibit.shelf.album.names[person]:
                    self._edit(person, lambda album: album.name(person, name), "Named", now)
            except StereoviewError as error:
                self.say(str(error), now, 6)
