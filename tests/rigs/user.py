"""Works a viewer through the actions and the pointer, as a window would."""

from itertools import count

import numpy as np
from shapes import words

from stereoview.app.handling import Handling
from stereoview.app.staging import eyes_of
from stereoview.input.actions import ACTIONS
from stereoview.input.knobs import KNOBS

BY_NAME = {action.name: action for action in ACTIONS}
EQUATOR = -1.475  # from here 60 cells lie evenly about it, and so are square
PAGE = {"overlay": True, "size": (1600, 900)}


class User:
    def __init__(self, viewer):
        self.viewer, self._clock = viewer, count()
        self.session, self._maker = viewer._open_parts()
        self._handling = Handling(self.session)

    def __getitem__(self, name):
        return self.session.settings[name]

    @property
    def content(self):
        return self._maker.make(self.session.settings)

    @property
    def message(self):
        return self.session.message(-1)

    def do(self, name, amount=1):
        self.session.perform(BY_NAME[name], amount, next(self._clock))

    def turn(self, label, *amounts):
        while KNOBS[self["tool"]][self["knob"]].label != label:
            self.do("knob")
        for amount in amounts:
            self.do("adjust", amount)

    def pixel(self, x, y):
        view = eyes_of(self.content, self.session.settings)[0].view
        return tuple(view.pixels([*self.session.comparison.space.on_floor((x, y)), 0]))

    def drag(self, first, *rest):
        self._handling.shown = (
            self.session.settings,
            eyes_of(self.content, self.session.settings)[0].view,
        )
        assert self._handling.press(first, next(self._clock))
        for place in rest:
            self._handling.move(place, next(self._clock))
        self._handling.release()

    def play(self, seconds):
        self.session.pause_at = self.content.tool.pause_at
        self.do("play")
        for now in next(self._clock) + np.arange(0, seconds, 0.1):
            self.session.advance(now, True)

    def sim(self, frame):
        return self.content.sources["sim"].values.frame(frame)


def coloured(picture, colour):
    return (np.abs(picture.astype(int) - colour[:3]).max(axis=2) < 12)[..., None]


def told(viewer):
    """All the words in the window, with wrapped lines joined."""
    return " ".join(words(viewer, live=True))
