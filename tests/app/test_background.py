"""What a window's loop leaves to other threads."""

import threading
from types import SimpleNamespace

import pytest
from rigs.desk import until

from stereoview.app import resume
from stereoview.app.asking import Asking
from stereoview.app.probe import Prober
from stereoview.errors import StereoviewError
from stereoview.scene.settings import Settings
from stereoview.scene.tour import Data

CONTENT = SimpleNamespace(comparison=SimpleNamespace(times=range(9)))
FIRST, SECOND = (SimpleNamespace(cell=(frame, 0, 0)) for frame in (1, 2))


def test_a_slow_reading_holds_nothing_up_and_the_one_before_it_goes():
    prober, released = Prober(lambda: None, pytest.fail), threading.Event()
    prober.aim(CONTENT, [0], lambda: FIRST)
    assert prober.latest(CONTENT, 30) is FIRST
    prober.aim(CONTENT, [0], lambda: SECOND)
    assert prober.latest(CONTENT, 30) is FIRST
    prober.aim(CONTENT, [1], lambda: released.wait(30) and SECOND)
    until(lambda: prober.latest(CONTENT) is None)
    released.set()
    until(lambda: prober.latest(CONTENT) is SECOND)
    prober.rest()
    assert prober.latest(CONTENT) is None


def test_probing_a_damaged_file_is_told_once_and_not_raised():
    def read():
        raise StereoviewError("damaged")

    prober = Prober(lambda: None, (told := []).append)
    for _ in range(2):
        prober.aim(CONTENT, [0], read)
        assert prober.latest(CONTENT, 30) is None
    assert [*map(str, told)] == ["damaged"]


@pytest.mark.parametrize(("seconds", "told"), [(0.1, 0), (1, 1), (3, 2)])
def test_play_is_interrupted_only_by_word_of_a_long_wait(monkeypatch, seconds, told):
    monkeypatch.setattr(Asking, "busy_for", seconds)
    statuses = [Asking(lambda: None).status(playing) for playing in (False, True)]
    assert [*map(bool, statuses)] == [told > 0, told > 1]


def test_a_slow_disk_holds_up_no_frame_and_the_last_view_is_the_one_kept(monkeypatch):
    save, released, waited = resume.save_resume, threading.Event(), []
    monkeypatch.setattr(
        resume, "save_resume", lambda *view: (waited.append(released.wait(5)), save(*view))
    )
    session = SimpleNamespace(data=Data(("a.nc",)), settings=Settings(), tour=None, stop=None)
    bookmark = resume.Bookmark(session)
    bookmark.keep(0)
    session.settings = Settings().but(zoom=3)
    released.set()
    bookmark.finish()
    assert waited == [True, True] and resume.load_resume().settings["zoom"] == 3
