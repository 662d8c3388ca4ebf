import sys
from pathlib import Path

import numpy as np
import pytest
from rigs.desk import until

from stereoview.app.pacing import Pace
from stereoview.scene.drawables import Resampled
from stereoview.scene.settings import Settings

CUBE = Settings().but(scene="cube", level=1)


def rested(settings):
    pace = Pace()
    pace.wants_draft(settings, -10, -10)
    return pace


@pytest.mark.parametrize(("seconds", "drafts"), [(0.02, False), (0.2, True)])
def test_only_a_slow_picture_is_drafted_and_only_while_it_moves(seconds, drafts):
    pace = rested(CUBE)
    pace.drew(seconds, draft=False)
    assert pace.wants_draft(CUBE, moved_at=5, now=5.05) is drafts
    assert not pace.wants_draft(CUBE, moved_at=5, now=5.5)


def test_slow_content_is_drafted_while_the_level_moves_but_not_while_it_turns():
    pace = rested(CUBE)
    pace.made(1, draft=False)
    assert not pace.wants_draft(CUBE.but(azimuth=9), 5, 5)
    assert pace.wants_draft(CUBE.but(level=2), 6, 6)


@pytest.mark.parametrize(("speed", "drafts"), [(4, False), (30, True)])
def test_play_is_coarser_only_where_its_speed_needs_it(speed, drafts):
    playing = Settings().but(play=True, speed=speed, time=0)
    pace = rested(playing)
    pace.drew(0.06, draft=False)
    assert pace.wants_draft(playing.but(time=1), -10, 5) is drafts


@pytest.mark.parametrize(("making", "drafts"), [(0.001, False), (0.01, True), (0.5, False)])
def test_play_counts_the_content_that_a_frame_waits_for(making, drafts):
    playing = Settings().but(play=True, speed=30, time=0)
    pace = rested(playing)
    pace.made(making, draft=False)
    pace.drew(0.028, draft=False)
    assert pace.wants_draft(playing.but(time=1), -10, 5) is drafts


def test_a_large_maps_draft_has_fewer_cells_and_keeps_a_lone_peak_in_place(viewer):
    values = np.zeros((2, 400, 400), np.float32)
    values[:, 101, 303] = 2
    shown = viewer(values, level=1, size=(400, 400))
    finished = shown.snapshot()
    pictures = [shown.frame(draft).pictures[0] for draft in (True, False)]
    assert [sheet_of(picture).paint.first.shape[0] for picture in pictures] == [200, 400]
    draft = shown.snapshot(draft=True)
    assert np.argwhere((draft != draft[0, 0]).any(2)).mean(0) == pytest.approx((298, 303), abs=1)
    np.testing.assert_array_equal(shown.snapshot(), finished)


def sheet_of(picture):
    first = picture.layers[0].drawables[0]
    return first.layer.drawables[0] if isinstance(first, Resampled) else first


def test_drafts_coarsen_until_they_are_quick_and_recover():
    pace, details = rested(CUBE), []
    for seconds in (0.2, 0.2, 0.04, 0.01, 0.01):
        pace.drew(seconds, draft=True)
        details.append(pace.detail)
    assert details == [0.25, 0.25, 0.25, 0.5, 1]


@pytest.mark.rig
def test_on_the_first_start_the_map_answers_while_another_process_compiles(desk):
    cache = desk.folder / "cache"
    desk.env |= {"NUMBA_CACHE_DIR": str(cache), "XDG_CACHE_HOME": str(cache)}
    with desk.started(sys.executable, "-m", "stereoview", "demo", "--size", "640x360"):
        before = desk.screen()
        until(lambda: (desk.screen() != before).any(axis=2).mean() > 0.01)  # it plays
        assert not any(cache.rglob("compiled/*-cube"))
        until(lambda: any(cache.rglob("compiled/*-cube")), 240)
        compiled = sorted(cache.rglob("*.nbc"))
        desk.xdotool("key space r sleep 3")
        before = desk.screen()
        desk.xdotool("key Tab")
        until(lambda: np.abs(desk.screen().astype(int) - before).mean() > 2, 90)
        desk.xdotool("sleep 2 key j j sleep 2")
        assert sorted(cache.rglob("*.nbc")) == compiled  # the window compiled nothing itself


@pytest.mark.rig
@pytest.mark.parametrize("killed", [False, True])
def test_no_compiler_outlives_its_window(desk, killed):
    cache = desk.folder / "cache"
    desk.env |= {"NUMBA_CACHE_DIR": str(cache), "XDG_CACHE_HOME": str(cache)}
    with desk.started(sys.executable, "-m", "stereoview", "demo", "--scene", "cube"):
        children = Path(f"/proc/{desk.process.pid}/task/{desk.process.pid}/children")
        (child,) = until(lambda: children.read_text().split())
        desk.process.kill() if killed else desk.xdotool("key q")
        desk.process.wait(30)
        until(lambda: desk.run("ps", "-o", "stat=", "-p", child).strip()[:1] in ("", "Z"))
    assert not any(cache.rglob("*draw_bricks*"))
