import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from stereoview.albums import Cutting, Weights
from stereoview.analysis.arranging import branches_of, layout_of
from stereoview.analysis.photos.events import Grouping
from stereoview.analysis.photos.likeness import Likeness, Traits

HOUR, DAY, NAN = 3600, 86400, np.nan


def grouped(seconds, lat=NAN, lon=10, colour=0, people=None, tags=None, **weights):
    seconds, lat, lon, colour = np.broadcast_arrays(np.add(seconds, 1.6e9), lat, lon, colour)
    none = [()] * len(seconds)
    traits = Traits.of(seconds, lat, lon, np.eye(64)[colour], people or none, tags or none)
    return Grouping(Likeness.of(traits, Weights(**weights)))


def matrix(grouping):
    every = np.arange(len(grouping.likeness))
    return grouping.between(every, every)


def same_groups(a, b):
    return len(set(zip(a, b, strict=True))) == len(set(a)) == len(set(b))


def test_eight_hours_or_25_km_is_one_even_across_the_date_line():
    step = np.degrees(25 / 6371.0088) / 2
    found = grouped([0, 8 * HOUR, 0, 8 * HOUR], 0, [180 - step] * 2 + [step - 180] * 2)
    assert matrix(found)[0] == pytest.approx([0, 1, 1, 2**0.5], abs=1e-4)
    assert found.nearest(0, 3)[0][-1] == 3


def test_what_is_missing_counts_for_nothing():
    apart = matrix(grouped([0, 8 * HOUR, NAN, NAN], [50, NAN, 50, NAN], colour=[0, 0, 0, 1]))
    assert apart[0, 1:3] == pytest.approx([1, 0], abs=1e-4)
    assert apart[3, :3] == pytest.approx([1 / 0.45] * 3, abs=1e-4)
    assert (apart == apart.T).all()


@pytest.mark.parametrize("only", range(5))
def test_each_weight_groups_by_its_own_trait(only):
    bits = np.arange(32) >> np.arange(5)[:, None] & 1
    names = "time", "place", "colour", "faces", "tags"
    weights = {f"{name}_weight": 3 * (name == names[only]) for name in names}
    sets = [[[bit] for bit in row] for row in bits[3:].tolist()]
    found = grouped(bits[0] * 9 * DAY, bits[1] * 20, 10, bits[2], *sets, **weights)
    assert found.events().tolist() == bits[only].tolist()


def test_undated_photos_join_by_what_they_have_and_tie_no_events_together():
    seconds = [0, 60, 9 * DAY, 9 * DAY + 60, 30 * DAY] + [NAN] * 23
    lat = [10, 10, 10, 10, 40, 40, -20] + [NAN] * 21
    events = grouped(seconds, lat, colour=[0] * 27 + [5]).events().tolist()
    assert events[:7] == [0, 0, 1, 1, 2, 2, 3]
    assert (set(events[7:27]), events[27]) == ({0}, 4)


def test_a_copy_stripped_of_its_metadata_joins_by_colour():
    found = grouped([0, 9 * DAY, NAN], colour=[0, 1, 1], tags=[["sea"], ["hill"], []])
    assert found.events().tolist() == [0, 1, 1]


def test_with_only_time_weighed_undated_photos_go_by_the_rest():
    found = grouped([0, DAY, NAN], colour=[0, 1, 1], colour_weight=0)
    assert found.events().tolist() == [0, 1, 1]


def test_events_hold_sub_events_and_the_cut_moves():
    seconds = np.add.outer([40 * DAY, 40 * DAY + 4 * HOUR, 0, 3 * DAY], [0, 60, 200]).ravel()
    found = grouped(seconds)
    assert found.events()[::3].tolist() == [2, 2, 0, 1]
    assert found.sub_events()[::3].tolist() == [2, 3, 0, 1]
    assert found.events(Cutting(event_cut=2))[::3].tolist() == [1, 1, 0, 0]
    for count in (1, 2, 4, 12, 99):
        events = found.events(cutting := Cutting(events=count))
        assert events.max() + 1 == min(count, 12)
        assert (found.events(Cutting(found.cut_of(cutting))) == events).all()


@pytest.mark.parametrize(
    ("seconds", "count"),
    [
        ([0], 1),
        ([0, 0], 1),
        ([0, DAY, 2 * DAY], 3),
        (np.arange(60) * 600, 1),
        (np.add.outer([0, 3 * HOUR, 6.5 * HOUR], np.arange(5) * 60).ravel(), 3),
        (np.add.outer([0, 200 * DAY], np.arange(6) * DAY).ravel(), 2),
    ],
    ids=["one", "twins", "three days", "a long day", "one day's bursts", "daily, in two seasons"],
)
def test_the_default_cut(seconds, count):
    assert grouped(seconds).events().max() + 1 == count


def test_a_small_collection_is_joined_exactly():
    random = np.random.default_rng(0)
    found = grouped(random.uniform(0, 9 * DAY, 80), random.normal(0, 1, 80))
    exact = hierarchy.linkage(squareform(matrix(found), checks=False), "average")
    assert hierarchy.cophenet(found.tree.linkage) == pytest.approx(hierarchy.cophenet(exact))


@pytest.mark.parametrize(("count", "time"), [(40, 1), (2000, 1), (40, 0)])
def test_a_large_collection_loses_no_event_however_small(count, time):
    random = np.random.default_rng(0)
    truth = np.r_[:count, random.integers(0, count // 2, 4000 - count)]
    lat = random.permutation(count)[truth] * 80 / count + random.normal(0, 0.001, 4000)
    lat[random.random(4000) < 0.3 * time] = NAN
    seconds = truth * 3 * DAY + random.uniform(0, 2 * HOUR, 4000)
    found = grouped(seconds, lat, colour=random.integers(0, 9, 4000), time_weight=time)
    assert same_groups(found.events(), truth)
    assert hierarchy.is_valid_linkage(found.tree.linkage)
    assert sorted(branches_of(found.tree).order) == [*range(4000)]


def test_events_lie_apart_in_the_layout():
    places = layout_of(grouped([0, 60, 120, 9 * DAY, 9 * DAY + 60]).items).places
    apart = np.linalg.norm(places - places[0], axis=1)
    assert 10 * apart[:3].max() < apart[3:].min()
