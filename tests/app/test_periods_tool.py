"""Finding periods in the viewer."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from rigs.user import PAGE, User
from shapes import placed

from stereoview.app.page import page_of
from stereoview.app.tools.base import SEARCHING


@pytest.fixture(scope="module")
def rhythmic():
    """The west repeats every 10 days; the east every 24, in the second half alone."""
    days = np.arange(400)[:, None, None]
    west, east = np.sin(2 * np.pi * days / 10), np.sin(2 * np.pi * days / 24) * (days >= 200)
    noise = np.random.default_rng(0).normal(0, 0.3, (400, 10, 20))
    return placed((np.where(np.arange(20) < 10, west, east) + noise).astype("f4"), name="sst")


def test_a_dragged_box_and_window_give_their_own_periods(viewer, rhythmic):
    user = User(viewer(rhythmic, tool="periods", **PAGE))

    def first():
        found = user.content.tool.plot.curves[0]
        return found.x.iloc[0] if len(found.x) else None

    user.drag(user.pixel(-86, 25), user.pixel(-85.7, 25.2), user.pixel(-85.6, 25.4))
    assert user["area"] == pytest.approx((-86, 25, -85.6, 25.4), abs=1e-3)
    assert first() == pytest.approx(10, rel=0.01)
    user.drag(user.pixel(-85.1, 25.4), user.pixel(-85.45, 25))
    line = page_of(user.session.settings).timeline
    user.drag((line.right - 1, line.y + 9), (line.x + 0.5 * line.width, line.y + 9))
    assert first() == pytest.approx(24, rel=0.02)
    user.drag((line.x, line.y + 9), (line.x + 0.45 * line.width, line.y + 9))
    assert first() is None
    user.viewer.set(during="2020-01-01..2020-01-02")
    assert "too short" in user.content.tool.trouble


def test_the_power_map_is_light_where_the_period_is_and_dotted_where_it_is_not(viewer, rhythmic):
    user = User(viewer(rhythmic, tool="periods", rhythm="power", period=10, **PAGE))
    west, east = (user.viewer.probe(*user.pixel(lon, 25.2)).truth for lon in (-85.8, -85.2))
    assert (west, east) == pytest.approx((0.5 / 0.59, 0), abs=0.06)
    dotted = user.content.paints["truth"].doubt > 0
    assert not dotted[:, :10].any()
    assert dotted[:, 10:].mean() > 0.8


def test_each_tiles_curve_peaks_at_its_own_period(viewer, rhythmic):
    content = User(viewer(rhythmic, tool="periods", rhythm="cells", during="2020-08..")).content
    points = content.tool.marks[2].segments[:, 0]
    width, height = np.ptp(content.comparison.space.cell_edges, axis=0) / (8, 4)
    tiles = (points - content.comparison.space.cell_edges[0]) / (width, height)
    west, east = (
        own[own[:, 1].argmax(), 0] % 1
        for own in (tiles[(tiles // 1 == at).all(1)] for at in ((0, 0), (7, 0)))
    )
    assert 0.1 < west < east - 0.1


def test_the_period_steps_from_the_likeliest_and_stays_within_reach(viewer, rhythmic):
    user = User(viewer(rhythmic, tool="periods", area=(-86, 25, -85.6, 25.4)))
    for amounts, days in (([1], 14.77), ([-1], None), ([-1], 7), ([-1] * 9, 2), ([1] * 30, 182.62)):
        user.turn("Period", *amounts)
        assert user["period"] == days


def test_a_power_map_that_cannot_be_made_leaves_the_data_in_view(viewer, rhythmic):
    content = User(
        viewer(rhythmic, "automaton", tool="periods", rhythm="power", period=0.5)
    ).content
    assert "too short" in content.tool.trouble
    assert (content.plan.roles, content.tool.subtitle) == (("truth", "truth"), "")


def test_only_a_few_sites_lie_over_the_power_map_unless_all_are_asked_for(viewer):
    lon, lat, days = np.random.default_rng(0).random((3, 2000)) * [[1], [1], [400]]
    times = pd.Timestamp("2020") + pd.to_timedelta(days.round(), "D")
    table = pd.DataFrame({"time": times, "lon": lon - 86, "lat": lat + 25, "value": np.sin(days)})
    user = User(viewer(table, tool="periods", rhythm="power", period=30))
    assert len(user.content.tool.marks[0].places) == 30
    user.do("points")
    assert len(user.content.tool.marks[0].places) > 1990


def test_the_period_knob_never_waits_for_a_search(viewer, rhythmic):
    user = User(viewer(rhythmic, tool="periods", **PAGE))
    with ThreadPoolExecutor(1) as searcher:
        searcher.submit(SEARCHING.acquire).result()
        user.turn("Period", 1)
        searcher.submit(SEARCHING.release)
    assert user["period"] is None
    assert "Still searching" in user.message
    user.turn("Period", 1)
    assert user["period"] > 10
