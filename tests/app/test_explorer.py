import numpy as np
import pandas as pd
import pytest
import xarray as xr
from PIL import Image
from rigs.desk import until
from rigs.pegboard import PegSettings
from rigs.series import hosted, ramps

import stereoview
from stereoview.analysis.arranging import Items, branches_of, layout_of, tree_of
from stereoview.app.exhibits import cloud
from stereoview.app.exhibits.base import Exhibit
from stereoview.app.exhibits.cards import cards_of, cluster_inks
from stereoview.app.exhibits.dendrogram import Dendrogram
from stereoview.app.exhibits.framing import framed
from stereoview.app.exhibits.host import Host
from stereoview.app.exhibits.talk import actions_of
from stereoview.app.staging import Moment
from stereoview.cli import app
from stereoview.errors import SettingError, StereoviewError
from stereoview.input.actions import DEVICES
from stereoview.scene import colours

LEVEL, RISING, FALLING = (list(range(kind, 90, 3)) for kind in range(3))


class User:
    """Works an explorer as its window does."""

    def __init__(self, series=None, **settings):
        self.explorer = hosted(series, **{"size": (960, 540), "method": "euclidean"} | settings)
        self.talk = self.explorer._talk
        self.actions = {a.name: a for a in actions_of(self.talk.exhibit, flat=True)}

    @property
    def shown(self):
        self.talk.shown = self.explorer.content, self.explorer.settings["size"]
        return self.explorer.content

    def __getitem__(self, name):
        return self.explorer.settings[name]

    def pixel(self, x, value):
        axes = self.shown.selection.curves.axes(self.shown.scene, self.explorer.settings)
        return float(axes.across(x)), float(axes.down(value))

    def drag(self, start, end):
        _ = self.shown
        self.talk.use(start, 0), self.talk.move(end, 0), self.talk.release()

    def do(self, name, amount=1):
        _ = self.shown
        self.talk.perform(self.actions[name], amount, 0)

    @property
    def matches(self):
        return self.explorer.matches.tolist()


def middle(rect):
    return rect.x + rect.width / 2, rect.y + rect.height / 2


def test_a_timebox_is_drawn_moved_stretched_and_closed():
    user = User()
    user.drag(user.pixel(30, 10.5), user.pixel(38, 5))
    assert user.matches == RISING
    user.drag(user.pixel(34, 7.75), user.pixel(34, -7.75))
    assert user.matches == FALLING
    user.drag(user.pixel(34, -5), user.pixel(34, 1))
    assert user.matches == sorted(LEVEL + FALLING)
    user.drag(user.pixel(10, 1), user.pixel(20, -1))
    assert (user.matches, len(user["timeboxes"])) == (LEVEL, 2)
    button = np.add(user.pixel(20, 1), (5, -5))
    user.drag(button, button)
    assert user.matches == sorted(LEVEL + FALLING)
    user.do("undo")
    assert user.matches == LEVEL


def test_only_the_series_that_pass_are_drawn_over_the_envelope_of_all():
    user = User(ramps(900), timeboxes=(30, 39, 5, 11), lines="plain", focus=1, overlay=False)
    pixels = user.explorer.snapshot().astype(int)

    def colour(x, value):
        return pixels[tuple(np.array(user.pixel(x, value), int)[::-1])]

    assert colour(20, 5.13)[2] > 200
    assert colour(20, -5.13)[2] < 80
    assert colour(20, -3).sum() > colour(20, -8.5).sum()


def test_the_focus_is_one_in_all_four_panels():
    user = User(pd.DataFrame(ramps(9), [*"abcdefghi"]).assign(site=[*"rstuvwxyz"]))
    user.drag(user.pixel(30, -7.7), user.pixel(30, -7.7))
    assert (user["focus"] in "cfi", user["timeboxes"]) == (True, None)
    spots, names = user.shown.board.spots, user.shown.names
    first_plot, last_name = spots[0], [spot for spot in spots if names.holds(*middle(spot[0]))][-1]
    for rect, series in (first_plot, last_name):
        user.drag(middle(rect), middle(rect))
        entries = user.shown.entries
        assert user["focus"] == entries.name(entries.current) == "abcdefghi"[series]
        assert dict(entries.details())["site"] == "rstuvwxyz"[series]
    user.do("time", -1)
    assert user["focus"] == "h"


def test_boxes_in_time_and_in_frequency_both_hold():
    cycles, signs = np.repeat([4, 10], 2)[:, None], np.tile([1, -1], 2)[:, None]
    waves = signs * np.cos(2 * np.pi * cycles * np.arange(40) / 40)
    user = User(waves, lines="plain", frequency_boxes=(0.24, 0.26, 0.5, 1))
    assert user.matches == [2, 3]
    user.explorer.set(timeboxes="0,0,0,2", domain="frequency")
    assert user.matches == [2]
    assert user.shown.entries.values(0).argmax() == 9  # ten cycles


def test_a_box_tests_the_binned_values():
    values = np.zeros((2, 12))
    values[1, 5] = 8
    user = User(values, lines="plain", timeboxes=(0, 11, -1, 3), bins=4)
    for binning, matches in {"mean": [0, 1], "min": [0, 1], "max": [0], "both": [0]}.items():
        user.explorer.set(binning=binning)
        assert user.matches == matches


def test_zoom_keeps_the_time_under_the_pointer_and_stays_within_the_data():
    user = User()
    user.talk.pointer = user.pixel(13, 0)
    user.do("zoom", 1)
    assert [float(end) for end in user["x_range"]] == pytest.approx([6.5, 26], abs=0.01)
    user.do("pan-x", 99)
    assert [float(end) for end in user["x_range"]] == pytest.approx([0, 19.5], abs=0.01)
    user.do("zoom", -2)
    assert user["x_range"] is None


def test_clusters_and_neighbours_are_those_of_the_functions():
    values = ramps() + np.random.default_rng(1).normal(size=(90, 40))
    user = User(values, clusters=5, focus=7, neighbours=4)
    assert (user.explorer.labels == stereoview.cluster(values, n=5, method="euclidean")).all()
    user.do("eyes")
    assert user.matches == [7, *stereoview.similar(values, k=4, method="euclidean")[7]]
    user.do("eyes")
    assert len(user.matches) == 90


def test_drilling_in_and_out_and_a_file_for_each_cluster(tmp_path):
    user = User(clusters=3, scale="none", focus=1, lines="patterns")
    entries = user.shown.entries
    np.testing.assert_allclose(entries.values(entries.current), ramps()[RISING].mean(0), atol=1e-4)
    user.do("plane")
    assert user.matches == RISING
    user.drag(middle(user.shown.back), middle(user.shown.back))
    assert (len(user.matches), user["clusters"]) == (90, 3)
    user.explorer.set(timeboxes=(30, 39, -1, 11))
    files = user.explorer.save_clusters(tmp_path / "out")
    assert sum(file.name.startswith("cluster-") for file in files) == 2
    assert pd.read_csv(tmp_path / "out/labels.csv").name.tolist() == sorted(LEVEL + RISING)


def test_the_cut_follows_a_drag_on_the_same_tree():
    user = User(view="dendrogram", scale="none")
    frame, tree = user.shown.dendrogram.frame, user.shown.selection.clusters.tree
    for share, count in ((0, 1), (0.6, 3), (1, 90)):
        user.drag(middle(frame), (frame.x + share * frame.width, frame.y))
        assert user.explorer.labels.max() + 1 == count
        assert user.shown.selection.clusters.tree is tree


def test_a_fields_cells_take_dates_and_a_click_on_the_map():
    values = ramps(12, 24).T.reshape(24, 4, 3).copy()
    values[:, 0, 0] = np.nan
    times = pd.date_range("2005-01", periods=24, freq="MS")
    coords = {"time": times, "lon": ("x", [-84.0, -83, -82]), "lat": ("y", [24.0, 25, 26, 27])}
    user = User(xr.DataArray(values, coords, ("time", "y", "x")), timeboxes="2006,2006,4,11")
    assert set(user.shown.selection.listed_series().details.lon) == {-83}
    rect = user.shown.cell_map.rect
    user.drag(top := (middle(rect)[0], rect.y + 2), top)
    assert user["focus"] == "-83,27"
    user.do("eyes"), user.drag(corner := (rect.right - 2, rect.bottom - 2), corner)
    assert user["like"] == "-82,24"


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"timeboxes": "1,2,5,3"}, "START,END,LOW,HIGH"),
        ({"timeboxes": "9,2,3,5"}, "start first"),
        ({"timeboxes": "2005-01,2005-06,3,5"}, "numbers, not dates"),
        ({"focus": "nobody"}, "No series is named"),
        ({"like": 90}, "from 0 to 89"),
        ({"inside": "3/3"}, "as in 2/6"),
        ({"y_range": (2, 1)}, "lower end first"),
        ({"clusters": 91}, "cannot make 91"),
    ],
)
def test_bad_settings_are_refused_by_name(settings, words):
    with pytest.raises(StereoviewError, match=words):
        hosted(method="euclidean", **settings).snapshot()


def test_a_tour_keeps_boxes_and_views(tmp_path):
    user = User(tour=tmp_path / "talk.toml", timeboxes=(30, 39, 5, 11), focus=4)
    user.do("store"), user.do("clear"), user.do("scene"), user.do("store")
    again = hosted(tour=tmp_path / "talk.toml")
    assert (again.matches.tolist(), again.settings["focus"]) == (RISING, 4)
    again.go_to(2)
    assert (len(again.matches), again.settings["view"]) == (90, "dendrogram")
    with pytest.raises(SettingError, match="turntable of a 3D view"):
        again.save(tmp_path / "turn.gif", motion="turntable")


AWKWARD = {
    "uneven": [[1, 2, 3, 4, 5, np.nan, 7], [2, 2, 2, 2], [9, np.nan, 1, 0, -4], [0, 1e6, 0, 0, 1]],
    "equal": np.ones((5, 6)),
    "pair": {"two\nlines": [1, 2, 3, 4], "long" * 200: [4, 3, 2, 1]},
    "long": np.random.default_rng(0).lognormal(0, 2, (40, 2500)),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_random_use_raises_nothing(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    user, random = User(AWKWARD[name]), np.random.default_rng(len(name))
    names = [n for n, action in user.actions.items() if callable(action.effect) or n == "undo"]
    for _ in range(100):
        good, size = user.explorer.settings, np.array(user["size"])
        start, end = (tuple(size * random.random(2)) for _ in range(2))
        match random.integers(5):
            case 0:
                user.drag(start, end)
            case 1:
                user.talk.adjust(start, random.choice([-1, 1]), 0)
            case 2:
                user.explorer.set(size=[(960, 540), (1, 1), (90, 400)][random.integers(3)])
                user.explorer.set(knob=random.choice([0, 1, 2, 3, 6, 7, 8, 9]))
                user.do("adjust", random.choice([-1, 1]))
            case _:
                user.do(random.choice(names), random.choice([-1, 1]))
        try:
            frame = framed(user.talk.exhibit, user.explorer.settings, user.shown, Moment(), end)
        except StereoviewError:
            user.talk.settings = good
        else:
            assert frame.pictures[0].size == user["size"]


@pytest.mark.parametrize("flat", [False, True])
def test_every_action_keeps_a_key_and_no_control_has_two(flat):
    table = actions_of(User().talk.exhibit, flat)
    controls = [(device, name) for a in table for device in DEVICES for name in a.bindings(device)]
    assert len(controls) == len(set(controls))
    assert all(action.keys for action in table)


class Swatches(Exhibit):
    """Items that are not series: pure red, green and blue, and a darker one of each."""

    kind = PegSettings
    inks = np.kron([[255], [200]], np.eye(3)).astype(np.uint8)
    items = Items.of_features(inks)

    def draw(self, item, size):
        return np.full((*size[::-1], 4), (*self.inks[item], 255), np.uint8)

    def make(self, settings, progress):
        places = cloud.in_ball(layout_of(self.items).places)
        cards = cards_of(range(6), self.draw, (6, 6))
        return cloud.Cloud(places, cluster_inks(np.zeros(6, int)), cards, np.ones(6, bool))

    def extent(self, settings, content):
        return None if settings["clicks"] else cloud.EXTENT

    def layers(self, stage):
        if stage.extent is not None:
            return stage.content.layers(stage, stage.room)
        tree = tree_of(self.items)
        self.dendrogram = Dendrogram(branches_of(tree), self.draw, str, stage.room, stage.page)
        return [stage.flat(self.dendrogram.drawables(tree.cut(3)))]


def centre_of(pixels, ink):
    return np.argwhere((pixels == ink).all(axis=2)).mean(axis=0)[::-1] + 0.5


def test_any_items_stand_at_their_depth_in_the_layout_and_can_be_picked():
    with Host(swatches := Swatches(), mode="sbs", size=(960, 540), elevation=70) as host:
        eyes, stage = np.hsplit(host.snapshot(), 2), swatches.stage(host.settings, host.content)
        away = np.linalg.norm(host.content.places - stage.view().position, axis=1)
    left, right = (np.array([centre_of(eye, ink) for ink in swatches.inks]) for eye in eyes)
    np.testing.assert_allclose(left[:, 1], right[:, 1], atol=0.3)
    assert np.corrcoef((right - left)[:, 0], away)[0, 1] > 0.95
    picked = [stage.content.item_at(stage, stage.room, at) for at in (left + right) / 2]
    assert picked == [*range(6)]


def test_any_items_lie_beside_their_like_in_the_dendrogram():
    with Host(swatches := Swatches(), size=(960, 540), clicks=1) as host:
        pixels = host.snapshot()
    places = np.array([centre_of(pixels, ink) for ink in swatches.inks])
    rows = places[:, 1].argsort().argsort()
    assert np.abs(rows[:3] - rows[3:]).tolist() == [1, 1, 1]
    assert [swatches.dendrogram.item_at(place) for place in places] == [*range(6)]
    assert all((pixels == ink[:3]).all(axis=2).any() for ink in colours.CLUSTERS[:3])


def test_the_window_draws_a_box_and_outlasts_a_failure(desk):
    with desk.showing(exhibit="series", method="euclidean", y_range=(-11, 11), clusters=3):
        until(
            lambda: desk.ask(
                "bool(viewer._talk.shown and viewer._talk.shown[0].selection.clusters)"
            )
        )
        x, y, width, height = desk.ask("viewer._talk.shown[0].scene")
        at = f"mousemove --window {desk.windows()[0]}"
        start, end = f"{x + width - 40} {y + 1}", f"{x + width - 5} {y + height // 3}"
        desk.xdotool(f"{at} {start} mousedown 1 {at} {end} mouseup 1")
        until(lambda: desk.ask("viewer._talk.shown[0].selection.listed.tolist()") == RISING)
        desk.ask("viewer.set(clusters=500)")
        until(lambda: desk["clusters"] == 3)
        assert "cannot make 500" in desk.errors.read_text()


def test_both_commands_draw_the_explorer_and_open_its_tour(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    np.savetxt("ramps.txt", ramps())
    same = {"size": "640x360", "method": "euclidean"}

    def drawn(*words):
        flags = [f"--{name}={value}" for name, value in same.items()]
        app([*words, *flags, "-o", "out.png"], result_action="return_value")
        return np.asarray(Image.open("out.png"))

    with stereoview.Explorer("ramps.txt", keep=(-9, 9), tour="talk.toml", **same) as explorer:
        explorer.set(like="4", neighbours=3, lines="plain")
        words = "similar", "ramps.txt", "--keep=-9,9", "--like", "4", "-k", "3"
        assert (drawn(*words) == explorer.snapshot()).all()
        explorer.set(like=None, lines="coloured", clusters=4, view="dendrogram")
        store = next(a for a in actions_of(explorer._talk.exhibit) if a.name == "store")
        explorer._talk.perform(store, 1, 0)
        assert (drawn("cluster", "talk.toml") == explorer.snapshot()).all()
    assert capsys.readouterr().out.split() == ["out.png"] * 2
    with pytest.raises(SettingError, match="--x-range is for the explorer"):
        app(["cluster", "ramps.txt", "--x-range", "1,5", "--json"])


def test_the_explorer_lists_as_many_neighbours_as_similar_gives():
    values = ramps() + np.random.default_rng(1).normal(size=(90, 40))
    user = User(values, like="7")
    assert user.matches == [7, *stereoview.similar(values, method="euclidean")[7]]
