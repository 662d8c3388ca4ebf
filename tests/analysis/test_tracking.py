import json
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from shapes import discs, placed, probability

import stereoview
from stereoview.analysis.tracking import Tracker
from stereoview.analysis.tracking.correlation import locate, pearson, shaded
from stereoview.analysis.tracking.export import write_tracks
from stereoview.analysis.tracking.patches import Patch
from stereoview.analysis.tracking.picks import load_picks
from stereoview.data.coast import land_share
from stereoview.data.field import as_field, edges_of, make_field
from stereoview.data.lazy import values_from
from stereoview.errors import SettingError


def parting():
    """One disc that parts in two, which first lie apart in frame 4."""
    return np.maximum(discs(step=(2, 2)), discs(step=(-2, 2)))


def test_a_disc_is_followed_to_the_cell():
    frames = discs(step=(1, 3))
    tracks = stereoview.track(frames, pick=(20, 30, 0), level=1)
    t = np.arange(10)
    assert tracks[["time", "x", "y"]].values.tolist() == np.c_[t, 20 + 3 * t, 30 + t].tolist()
    assert (tracks.area == (frames[0] > 0).sum()).all()
    assert np.allclose(tracks.correlation, 1)
    assert np.allclose(tracks.speed[1:], np.hypot(1, 3))
    assert not (tracks.broke | tracks.hidden).any()


def test_correlation_passes_over_a_gap_and_a_brighter_patch():
    look = shaded(discs(1, (21, 21), (10, 10))[0], level=1, floor=0)
    scene = discs(1, start=(20, 25))[0] + 50 * discs(1, start=(40, 55), radius=11)[0]
    scene[:, 24:27] = np.nan
    match = locate(Patch(look), Patch(shaded(scene, 1, 0)), np.array([20, 30]), spread=30)
    assert np.allclose(match.shift, (10, 15), atol=0.01)
    assert pearson(np.array([0, 1, 3, 2, 0]), np.array([0, 1, np.nan, 2, 0])) == pytest.approx(1)


def test_areas_and_speeds_are_on_the_sphere():
    field = placed(discs(), south=58.5)
    tracks = stereoview.track(field, pick=(-85, 60, "2020-01-01"), level=1)
    side = 0.05 * 111.195
    assert np.allclose(tracks[["x", "y"]].iloc[-1], (-84.1, 60))
    assert np.allclose(tracks.area, (discs()[0] > 0).sum() * side**2 / 2, rtol=1e-3)
    assert np.allclose(tracks[["speed", "heading"]][1:], (side / 24, 90))


def test_cloud_hides_an_object_without_losing_or_shrinking_it():
    frames = discs(frames=14)
    frames[4, :, 28:], frames[7:10] = np.nan, np.nan
    tracks = stereoview.track(frames, pick=(20, 30, 0), level=1)
    assert tracks.time[tracks.hidden].tolist() == [7, 8, 9]
    assert tracks.correlation[tracks.hidden].isna().all()
    assert np.allclose(tracks.x, 20 + 2 * tracks.time, atol=0.5)
    assert np.allclose(tracks.area, tracks.area[0], rtol=0.05)
    assert not tracks.broke.any()
    ended = stereoview.track(frames, pick=(20, 30, 0), level=1, patience=2).iloc[-1]
    assert (ended.time, ended.event) == (9, "lost")


def test_filled_cells_count_as_cloud():
    field = as_field(discs())
    field = field.assign_coords(filled=(field.dims, np.indices(field.shape)[0] == 5))
    assert stereoview.track(field, (20, 30, 0), 1).hidden.tolist() == [t == 5 for t in range(10)]


def test_a_gap_in_time_is_crossed_at_the_same_speed():
    kept = [0, 1, 2, 3, 22, 23]
    tracks = stereoview.track(placed(discs(24))[kept], pick=(-85, 26.5, 0), level=1)
    assert np.allclose(tracks.x, -85 + 0.1 * np.array(kept))
    assert np.allclose(tracks.speed[1:], tracks.speed[1])


def test_a_split_is_recorded_and_both_pieces_go_on():
    tracks = stereoview.track(parting(), pick=(20, 30, 0), level=1)
    broke = tracks[tracks.broke]
    assert broke[["time", "event", "pieces"]].values.tolist() == [[4, "split", 2]] * 2
    assert broke.parent.tolist() == [pd.NA, 1]
    assert sorted(tracks[tracks.time == 9].y) == [12, 48]


def test_halves_that_leap_apart_are_both_found():
    frames = np.zeros((3, 40, 60))
    frames[:2, 16:24, 26:34] = frames[2, 16:24, 14:18] = frames[2, 16:24, 42:46] = 2
    last = stereoview.track(frames, pick=(29, 19, 0), level=1).query("time == 2")
    assert sorted(last.x) == [15.5, 43.5]
    assert last.broke.all()


@pytest.mark.parametrize(("time", "rows"), [(4, [38]), (6, [42]), (4, [22, 38])])
def test_later_picks_choose_among_the_pieces(time, rows):
    picks = [(20, 30, 0), *((20 + 2 * time, row, time) for row in rows)]
    last = stereoview.track(parting(), pick=picks, level=1).query("time == 9")
    assert sorted(last.y) == [48 if row > 30 else 12 for row in rows]


def test_objects_that_come_to_rest_together_merge():
    frames = np.concatenate([parting()[::-1], *[parting()[:1]] * 5])
    tracks = stereoview.track(frames, pick=[(38, 12, 0), (38, 48, 0)], level=1)
    merged = tracks[tracks.event == "merge"]
    assert merged.time.tolist() == [6, 6]
    assert merged.into.tolist() == [pd.NA, 1]
    assert tracks[tracks.time > 6].object.tolist() == [1] * 8
    assert np.allclose(tracks.iloc[-1][["x", "y"]].tolist(), (20, 30))


@pytest.mark.parametrize("picked", [1, 2])
def test_objects_keep_their_numbers_through_a_crossing(picked):
    frames = np.maximum(
        discs(18, start=(12, 15), step=(2, 3)), discs(18, (60, 80), (48, 15), (-2, 3))
    )
    tracks = stereoview.track(frames, pick=[(15, 12, 0), (15, 48, 0)][:picked], level=1)
    assert tracks[tracks.time == 17][["object", "y"]].values.tolist() == [[1, 46], [2, 14]][:picked]
    assert {"merge", "split"} <= set(tracks.event)


def test_a_neighbour_is_not_taken_for_a_vanished_object():
    frames = np.maximum(discs() * (np.arange(10) < 5)[:, None, None], discs(start=(48, 20)))
    tracks = stereoview.track(frames, pick=(20, 30, 0), level=1)
    assert tracks.iloc[-1][["time", "event", "area", "broke"]].tolist() == [5, "lost", 0, True]
    again = stereoview.track(frames, pick=[(20, 30, 0), (30, 48, 5)], level=1)
    assert again[again.time >= 5][["object", "y"]].values.tolist() == [[1, 48]] * 5


def test_an_object_leaves_the_map():
    tracks = stereoview.track(discs(20, step=(0, 5)), pick=(20, 30, 0), level=1)
    assert tracks.event.iloc[-1] == "left"
    assert tracks.time.iloc[-1] == 14  # its west end is then at 83, past the last column


def coming_ashore(frames, step):
    """A disc that runs into a strip of land from column 45 to 69, with clear water beyond."""
    values = discs(frames, (60, 110), step=(0, step))
    values[:, :, 45:70], values[:, :, 70:] = np.nan, 0
    return values


@pytest.mark.parametrize("step", [1, 2, 3])
def test_an_object_ends_at_the_coast(step):
    frames = coming_ashore(60, step)
    tracks = stereoview.track(frames, pick=(20, 30, 0), level=1)
    areas = (frames > 0).sum((1, 2))
    assert tracks.iloc[-1][["time", "event", "broke"]].tolist() == [areas.argmin(), "ashore", True]
    assert tracks.area[8:-1].tolist() == areas[areas > 0][8:].tolist()
    assert tracks.x.max() < 45 and not tracks.hidden.any()


def test_the_coastline_tells_land_from_cloud_at_once():
    field = placed(discs(12, (60, 110), step=(0, 6)), west=-85.5, south=27)
    land = land_share(edges_of(as_field(field)), (60, 110)) > 127
    field = field.where(field.lon < -82, 0).where(~land)
    tracks = stereoview.track(field, pick=(-84.5, 28.5, 0), level=1)
    assert tracks.event.iloc[-1] == "ashore"
    assert tracks.frame.iloc[-1] == (field > 0).any(("lat", "lon")).values.argmin()
    assert tracks.x.max() < -82.6 and not tracks.hidden.any()


def test_cloud_over_land_only_hides_what_is_observed_on_land():
    frames = discs(step=(0, 6))
    frames[:6, :, 34:] = np.nan
    tracks = stereoview.track(placed(frames, west=-100, south=40), (-99, 41.5, 0), level=1)
    assert tracks.frame[tracks.hidden].tolist() == [3, 4, 5]
    assert tracks.x.iloc[-1] == pytest.approx(-100 + 0.05 * 74, abs=0.05)


def test_under_cloud_an_object_waits_at_the_coast():
    frames = coming_ashore(20, 2)
    frames[16:], frames[9:16] = frames[9], np.nan
    tracks = stereoview.track(frames, pick=(20, 30, 0), level=1)
    assert tracks.time[tracks.hidden].tolist() == list(range(9, 16))
    assert tracks.x.max() < 45
    assert tracks.iloc[-1][["time", "area"]].tolist() == [19, (frames[19] > 0).sum()]


def test_what_died_under_cloud_does_not_come_out_of_it():
    frames = discs(24)
    frames[6:] = 0
    frames[5:, :, :50] = np.nan
    tracks = stereoview.track(frames, pick=(20, 30, 0), level=1)
    assert tracks.hidden[5:-1].all()
    assert tracks.iloc[-1][["event", "broke"]].tolist() == ["lost", True]


def test_a_jump_in_area_breaks_the_track():
    frames = np.concatenate([discs()[:5], discs(radius=11)[5:]])
    tracks = stereoview.track(frames, pick=(20, 30, 0), level=1)
    assert tracks.time[tracks.broke].tolist() == [5]
    assert not stereoview.track(frames, pick=(20, 30, 0), level=1, jump=3).broke.any()


def test_a_tracker_asks_at_a_break_and_its_picks_replay(tmp_path):
    field = placed(parting())
    tracker, shares = Tracker(field, (-85, 26.5, "2020-01-01"), level=1, jump=2), []
    broke = tracker.run(ask=True, progress=shares.append)
    assert broke.reason == "5 January 2020: Object 1 has split into 2 pieces."
    assert (broke.frame, broke.objects, shares[-1]) == (4, (1, 2), 0.5)
    assert (tracker.mask(4) == (parting()[4] > 0)).all()
    tracker.pick(-84.6, 26.1)
    tracker.undo()
    assert tracker.unanswered == broke
    tracker.pick(-84.6, 26.9)
    assert tracker.unanswered is None
    assert tracker.run(ask=True) is None
    assert (tracker.mask(9) == (discs(step=(2, 2))[9] > 0)).all()
    tracker.save_picks(tmp_path / "picks.toml")
    replayed = stereoview.track(field, **load_picks(tmp_path / "picks.toml"))
    pd.testing.assert_frame_equal(replayed, tracker.table())


def test_an_earlier_pick_rewinds():
    frames = np.maximum(discs(), discs(start=(50, 20)))
    tracker = Tracker(frames, (26, 30, 3), level=1)
    tracker.run()
    tracker.pick(20, 50, 0)
    tracker.run()
    assert tracker.table().groupby("y").size().to_dict() == {30: 7, 50: 10}


def test_a_lazy_field_is_read_frame_by_frame(monkeypatch):
    monkeypatch.setattr("stereoview.data.field.MOST_CELLS_IN_MEMORY", 0)
    frames, reads = discs(), []
    lazy = values_from(lambda at: reads.append(len(at)) or frames[at], frames.shape)
    assert len(stereoview.track(make_field(lazy, np.arange(10)), (20, 30, 0), level=1)) == 10
    assert reads == [1] * 10


def test_a_probability_field_is_cut_at_a_probability():
    field = probability(discs() * 0.3, level=5000)
    assert stereoview.track(field, (20, 30, 0)).attrs["level"] == 5000
    with pytest.raises(SettingError, match="empty water"):
        stereoview.track(field, (20, 30, 0), probability=0.7)


@pytest.mark.parametrize(
    ("pick", "message"),
    [
        ((75, 5, 0), "on land"),
        ((24, 30, 2), "under cloud"),
        ((50, 50, 0), "empty water.*below the level 1"),
        ((500, 5, 0), "outside the data"),
        ((20, 30, 99), "no frame 99"),
        ((20, 30), "expected LON,LAT,TIME"),
        ((np.nan, 30, 0), "expected LON,LAT,TIME"),
    ],
)
def test_a_bad_pick_says_what_is_there(pick, message):
    frames = discs()
    frames[:, :, 70:] = frames[2] = np.nan
    with pytest.raises(SettingError, match=message):
        stereoview.track(frames, pick=pick, level=1)


def test_geojson_is_cut_at_the_antimeridian(tmp_path):
    tracks = stereoview.track(placed(discs(), west=178.55), pick=(179.55, 26.5, 0), level=1)
    write_tracks(tracks, tmp_path / "path.geojson")
    line, *points = json.loads((tmp_path / "path.geojson").read_text())["features"]
    west, east = line["geometry"]["coordinates"]
    assert (west[-1], east[0], east[-1]) == ([180, 26.5], [-180, 26.5], [-179.55, 26.5])
    assert points[0]["properties"]["speed"] is None
    assert points[1]["properties"]["time"] == "2020-01-02T00:00:00Z"
    assert [point["properties"]["area"] for point in points] == tracks.area.tolist()


@pytest.mark.parametrize("case", ["60% cloud", "through a brighter patch", "split in three"])
def test_hard_sequences(case):
    benchmark = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/tracking.py"))
    frames, centres = benchmark["cases"]()[case](0)
    assert benchmark["share_right"](benchmark["follow"](frames, centres), centres) >= 0.92


def test_brisbanes_storm_moves_south_east(shared):
    field = stereoview.load(shared / "grids/radar_bom_brisbane")
    storm = stereoview.track(field, (153.33, -27.59, "2020-10-31T05:50"), level=1.4).query(
        "object == 1"
    )[1:8]
    assert 50 < storm.speed.median() < 110
    assert 110 < storm.heading.median() < 150


def test_with_no_pick_the_largest_object_is_followed_from_its_beginning():
    frames = discs(12, radius=3, growth=1)
    frames[:2], frames[5] = 0, np.nan
    frames[:, :4, :4] = 2  # the largest at first
    tracks = stereoview.track(frames, level=1)
    assert tracks.frame.tolist() == [*range(2, 12)]
    np.testing.assert_allclose(tracks.x[~tracks.hidden], 20 + 2 * tracks.frame[~tracks.hidden])
