import json
import subprocess
import sys
from datetime import datetime, timedelta
from itertools import combinations
from typing import get_args

import numpy as np
import pytest
from PIL import Image
from rigs import gamepad
from rigs.desk import need, until
from rigs.holidays import write_holidays
from snapshots import snap

import stereoview
from stereoview.app.exhibits.photos import controls
from stereoview.app.exhibits.photos.exhibit import PhotoExhibit
from stereoview.app.exhibits.photos.islands import GLIDE_SECONDS, Glider
from stereoview.app.exhibits.photos.packing import packed
from stereoview.app.exhibits.photos.people import keyboard_over
from stereoview.app.exhibits.photos.selection import MOST_GROUPS
from stereoview.app.exhibits.talk import actions_of
from stereoview.errors import SettingError
from stereoview.input.actions import DEVICES
from stereoview.scene.browsing import View
from stereoview.scene.drawables import Text

RED, GREEN, BLUE = (250, 0, 0), (0, 250, 0), (0, 0, 250)
SMALL = {"size": (640, 360)}
BY_COLOUR = {"time_weight": 0, "place_weight": 0}


@pytest.fixture(scope="module", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="module")
def holidays(tmp_path_factory):
    return write_holidays(tmp_path_factory.mktemp("holidays"), 5)


@pytest.fixture
def days(tmp_path):
    """A red and a blue picture in Paris, the same a year later in Rome, and a bare green one."""
    for year, place in ((2020, (48.9, 2.3)), (2021, (41.9, 12.5))):
        for minute, (name, colour) in enumerate({"red": RED, "blue": BLUE}.items()):
            snap(
                tmp_path / f"days/{year}-{name}.png", colour, datetime(year, 5, 1, 9, minute), place
            )
    snap(tmp_path / "days/green.png", GREEN)
    return stereoview.load_photos(tmp_path / "days", faces=False)


class Hand:
    """Uses a browser as its window would."""

    def __init__(self, photos, **settings):
        self.browser = stereoview.PhotoBrowser(photos, **settings)
        self.talk = self.browser._talk
        self.actions = {action.name: action for action in actions_of(self.talk.exhibit)}

    def __getitem__(self, name):
        return self.browser.settings[name]

    def look(self):
        self.talk.shown = self.browser.content, self["size"]
        return self.browser.content

    def do(self, name, amount=1):
        self.look()
        self.talk.perform(self.actions[name], amount, 0)

    def pick(self, target, board=None):
        rect = next(spot.rect for spot in (board or self.look()).spots if spot.target == target)
        self.talk.use((rect.x + rect.width / 2, rect.y + rect.height / 2), 0)

    def groups(self):
        return sorted(sorted(group.tolist()) for group in self.look().selection.groups)


def middle_of(pixels, colour):
    rows, columns = np.nonzero(np.abs(pixels - np.array(colour)).max(axis=-1) < 8)
    return np.array([columns.mean(), rows.mean()])


def words_of(board):
    return [part.text for part in board.drawables if isinstance(part, Text)]


def test_weights_regroup_and_the_pictures_glide_there(days):
    hand, glider = Hand(days), Glider()
    assert hand.groups() == [[0, 1], [2, 3], [4]]
    start = glider.at(hand.look(), 0).islands.places
    for _ in range(5):
        hand.do("time-weight", -1), hand.do("place-weight", -1)
    assert hand.groups() == [[0, 2], [1, 3], [4]]
    end = hand.look().islands.places
    for share in (0, 0.5):
        seen = glider.at(hand.look(), 9 + share * GLIDE_SECONDS).islands.places
        assert seen == pytest.approx(start + share * (end - start))
    hand.do("clear")
    assert glider.at(hand.look(), 9.5).islands.places == pytest.approx(seen)  # with no jump
    assert glider.at(hand.look(), 9.5 + GLIDE_SECONDS) is hand.look()


def test_parallax_follows_a_pictures_depth_and_a_click_opens_it(days):
    hand = Hand(days, mode="sbs", events=5, size=(1280, 720), depth=4)
    left, right = (middle_of(eye, GREEN) for eye in np.hsplit(hand.browser.snapshot(), 2))
    behind = hand.look().islands.places[4, 1] - hand.talk.bounds().extent[1] / 2
    assert abs(right[0] - left[0]) > 1
    assert np.sign(right[0] - left[0]) == np.sign(behind)
    assert left[1] == pytest.approx(right[1], abs=0.01)
    hand.talk.click(tuple((left + right) / 2), 0)
    assert hand["photo"] == "green.png"
    assert hand.look().words[:2] == ["No time", "No place"]
    hand.do("uncut")
    assert hand["photo"] is None


def test_a_group_is_labelled_by_the_heaviest_thing_that_it_has(tmp_path):
    snap(tmp_path / "few/a.jpg", RED, datetime(2020, 5, 1, 9, 30), (9, 9))
    snap(tmp_path / "few/b.jpg", GREEN, place=(41, 12))
    snap(tmp_path / "few/c.jpg", BLUE)
    labels = Hand(tmp_path / "few", faces=False).look().islands.labels
    assert [label.words for label in labels] == [
        "09:30 (1)",  # by the clock, where all are of one day
        "12.00°E 41.00°N (1)",
        "No time (1)",
    ]


def test_neighbours_are_the_nearest_first(days):
    hand = Hand(days, photo="2020-red.png", neighbours=1)
    assert [spot.target for spot in hand.look().spots[1:]] == [0]
    hand.browser.set(**BY_COLOUR)
    assert [spot.target for spot in hand.look().spots[1:]] == [3]


@pytest.mark.parametrize(("view", "lack"), [("timeline", "time"), ("map", "place")])
def test_what_has_no_time_or_place_stands_apart(days, view, lack):
    with stereoview.PhotoBrowser(days, view=view) as browser:
        rects, words = dict(spot[::-1] for spot in browser.content.spots), words_of(browser.content)
    assert f"1 picture with no {lack}" in words
    assert not {"1970", "1980", "0°N"} & {*words}
    assert all(rects[4].y > rects[photo].bottom for photo in range(4))
    assert rects[0].x + rects[1].x < rects[2].x + rects[3].x  # earlier, and further west


def test_the_map_shows_each_event_though_they_share_a_spot(tmp_path):
    for number, place in enumerate([(10, 10)] * 60 + [(10.001, 10), (-40, 120)]):
        snap(
            tmp_path / f"map/{number}.jpg", time=datetime(2000 + max(number, 59), 1, 1), place=place
        )
    assert {60, 61} < {
        spot.target for spot in Hand(tmp_path / "map", faces=False, view="map").look().spots
    }


def test_a_panoramas_card_is_sharp_and_its_file_is_read_once(tmp_path):
    path = snap(tmp_path / "wide/a.png", np.resize([0] * 8 + [255] * 8, (160, 4000)))
    shelf = Hand(path.parent, faces=False).talk.exhibit.shelf
    assert np.ptp(shelf.draw(0, (80, 80))[..., 0]) == 255
    path.unlink()
    assert np.ptp(shelf.draw(0, (90, 90))[..., 0]) == 255


def test_the_matrix_is_bright_where_pictures_are_alike(days):
    board = Hand(days, view="matrix", **BY_COLOUR).look()
    image, order = board.drawables[0].fill, board.selection.photos
    middles = ((np.arange(5) + 0.5) * len(image) / 5).astype(int)
    colours = np.array([0, 1, 0, 1, 2])[order]
    assert ((image[np.ix_(middles, middles)][..., 1] > 200) == (colours[:, None] == colours)).all()


def test_the_cut_and_the_sliders_are_dragged(days):
    hand = Hand(days, view="events")
    frame = hand.look().dendrogram.frame
    for x, count in ((frame.x, 1), (frame.right - 1, 5)):
        hand.talk.press((x, frame.y + 5), 0), hand.talk.release()
        assert hand.browser.table.event.nunique() == count
    hand.do("level", -1)
    assert (hand["events"], hand["event_cut"]) == (4, None)
    sliders = controls.sliders_of(hand.talk.bounds())
    assert [*sliders] == ["time_weight", "place_weight", "colour_weight"]
    rect = sliders["colour_weight"]
    hand.talk.press(rect[:2], 0), hand.talk.move((rect.x + 0.8 * rect.width, 0), 0)
    assert hand["colour_weight"] == 0.8


def test_every_picture_of_many_events_is_reached_by_going_in(tmp_path):
    for number in range(120):
        snap(tmp_path / f"many/{number:03}.png", time=datetime(2020, 1, 1) + timedelta(number // 2))
    hand = Hand(tmp_path / "many", faces=False, **SMALL)
    assert len(hand.groups()) == MOST_GROUPS
    assert sorted(photo for group in hand.groups() for photo in group) == [*range(120)]
    group = max(hand.groups(), key=len)
    hand.browser.set(inside=f"{group[0]:03}.png", view="events")
    assert hand.groups() == np.reshape(group, (-1, 2)).tolist()
    branches = hand.look().selection.branches
    assert sorted(branches.order) == [*range(len(group))]
    assert branches.spans[-1].tolist() == [0, len(group)]
    hand.pick("back")
    assert hand["inside"] is None


@pytest.mark.parametrize("seed", range(8))
def test_groups_stay_in_their_room_and_off_each_other(seed):
    random = np.random.default_rng(seed)
    count, room = random.integers(1, MOST_GROUPS + 1), random.uniform(20, 1500, 2)
    sizes = np.ceil(10 ** random.uniform(0, 3, count)).astype(int)
    packing = packed(sizes, random.random((count, 3)), room, 1)
    low, high = packing.corners, packing.corners + packing.sizes
    assert ((low >= 0) & (high <= room)).all()
    assert ((packing.counts >= 1) & (packing.counts <= sizes)).all()
    for a, b in combinations(range(count), 2):
        assert (np.maximum(low[a], low[b]) >= np.minimum(high[a], high[b])).any()


@pytest.mark.parametrize("count", [1, 3])
def test_every_view_and_control_copes_with_a_few_bare_pictures(tmp_path, count):
    for number in range(count):
        snap(tmp_path / f"few/{number}.png")
    hand = Hand(tmp_path / "few", faces=False, size=(160, 90))
    for view in get_args(View):
        for name in ("level", "time", "time", "uncut", "plane", "play", "name", "split", "adjust"):
            hand.browser.set(view=view)
            hand.do(name)
        hand.browser.set(view=view, photo=None)
        assert hand.browser.snapshot().any()
        assert bool(hand.look().notice) == (
            view in ("faces", "people", "eigenfaces") or (view, count) == ("events", 1)
        )


def test_people_are_named_merged_and_split_for_good_and_undo_takes_it_back(holidays):
    def saved():
        people = stereoview.load_photos(holidays).people
        return dict(zip(people["name"], people.faces, strict=True))

    hand, before = Hand(holidays, view="people", person="Red"), saved()
    hand.pick("name")
    for letter in "\b\b\bro\n":
        hand.pick(f"type {letter}", keyboard_over(hand.look()))
    assert saved()["Ro"] == before["Red"]
    hand.pick("merge"), hand.pick(f"merge {hand.browser.album.person('Blue')}")
    assert saved() == {"Ro": before["Red"] + before["Blue"], "Gold": before["Gold"]}
    face = hand.browser.album.rows("Ro")[0]
    hand.pick(f"mark {face}"), hand.pick("split")
    assert (saved()[""], hand["person"]) == (1, "Ro")
    for _ in range(5):
        hand.do("undo")
    assert (saved(), hand["person"]) == (before, "Red")


def test_a_face_is_rebuilt_step_by_step_until_it_is_itself(holidays):
    hand = Hand(holidays, view="eigenfaces", eigenfaces="colour", **SMALL)
    hand.do("play")
    errors = []
    for seconds in (0, 4, 9):
        hand.talk.advance(seconds, True)
        spots, pixels = hand.look().spots, hand.browser.snapshot().astype(float)
        pair = [spot.rect for spot in spots if not isinstance(spot.target, dict)]
        one, other = (
            pixels[round(r.y + r.height / 2) :, round(r.x + r.width / 2) :][:30, :30] for r in pair
        )
        errors.append(np.abs(one - other).mean())
    assert errors[0] > errors[1] > errors[2]
    assert errors[2] < 1


def test_a_tour_keeps_the_view_and_its_film_shows_the_glide(days, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hand = Hand(days)
    hand.do("store"), hand.browser.set(**BY_COLOUR), hand.do("store")
    with stereoview.PhotoBrowser(days, tour="talk.toml", size=(160, 90)) as browser:
        browser.save("film.gif", fps=4)
        browser.go_to(2)
        assert browser.table.event.tolist() == [1, 0, 1, 0, 2]
    assert Image.open("film.gif").n_frames >= 1 + 4 * GLIDE_SECONDS


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ({"photo": "absent.jpg"}, "absent.jpg"),
        ({"person": "Nobody"}, "no person"),
        ({"face": 0}, "no face"),
        ({"events": 2, "event_cut": 1}, "both"),
    ],
)
def test_what_is_not_there_is_refused(days, setting, words):
    with pytest.raises(SettingError, match=words):
        stereoview.PhotoBrowser(days, **setting)


def test_the_browser_opens_without_scikit_learn():
    code = "import sys; from stereoview import PhotoBrowser; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_no_control_has_two_actions():
    table = actions_of(PhotoExhibit)
    used = [(device, name) for a in table for device in DEVICES for name in a.bindings(device)]
    assert len(used) == len(set(used))


def test_the_command_draws_a_picture_but_never_over_a_photo(days, tmp_path):
    def run(*flags):
        command = [sys.executable, "-m", "stereoview", "photos", days.scan.folder, "--no-faces"]
        return subprocess.run([*command, *flags], capture_output=True, text=True)

    done = run("--view", "map", "--size", "320x180", "--json", "-o", tmp_path / "map.png")
    assert len(json.loads(done.stdout)["photos"]) == 5
    assert Image.open(tmp_path / "map.png").size == (320, 180)
    assert "never overwritten" in run("-o", days.scan.path(4)).stderr
    assert Image.open(days.scan.path(4)).size == (32, 24)


@pytest.mark.rig
def test_the_window_regroups_and_takes_a_typed_name(desk, holidays):
    with desk.showing(exhibit="holidays", folder=str(holidays)):
        until(lambda: desk.ask("viewer._talk.shown is not None"))
        desk.xdotool("key shift+t")
        until(lambda: desk["time_weight"] == 0.75)
        desk.xdotool("key shift+Tab shift+Tab")
        until(lambda: desk.ask("viewer._talk.shown[0].title") == "3 people")
        desk.xdotool("key F2")
        until(lambda: desk.ask("viewer._talk.typing"))
        desk.xdotool("key minus q Return")
        until(lambda: (desk["person"] or "").endswith("-q"))
        desk.xdotool("key q")
        assert desk.process.wait(30) == 0
    assert any(name.endswith("-q") for name in stereoview.load_photos(holidays).names)


@pytest.mark.rig
def test_a_gamepad_weighs_and_picks(desk, holidays):
    need("umockdev-run")

    def push(control, share, condition):
        desk.ask(f"pad.send({control!r}, {share})")
        until(condition)
        desk.ask(f"pad.send({control!r}, 0)")

    prefix = gamepad.command_prefix(desk.folder)
    with desk.showing(prefix, exhibit="holidays", folder=str(holidays), events=1):
        until(lambda: desk.ask("viewer._talk.shown is not None"))
        desk.xdotool(f"mousemove --window {desk.windows()[0]} 380 180")
        until(lambda: desk.ask("viewer._talk.pointer") == [380, 180])
        push("a", 1, lambda: desk["photo"])
        push("b", 1, lambda: not desk["photo"])
        desk.ask("pad.send('rb', 1)")
        push("left-x", -1, lambda: desk["time_weight"] == 0)
        desk.ask("pad.send('rb', 0)")
        push("y", 1, lambda: desk["view"] == "events")


def test_random_use_raises_nothing(holidays, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random, hand = np.random.default_rng(0), Hand(holidays, **SMALL)
    names = [*(action.name for action in controls.ACTIONS), "undo", "knob", "adjust", "overlay"]
    views = set()
    for _ in range(300):
        at, sense, way = (
            tuple(random.random(2) * (640, 360)),
            random.choice([-1, 1]),
            random.random(),
        )
        views.add(hand.look().settings["view"])
        hand.talk.move(at, 0)
        if way < 0.1:
            hand.do("scene")
        elif way < 0.5:
            hand.do(random.choice(names), sense)
        elif way < 0.6:
            hand.talk.adjust(at, sense, 0)
        else:
            hand.talk.use(at, 0)
        hand.browser.frame()
    assert len(views) > 4
