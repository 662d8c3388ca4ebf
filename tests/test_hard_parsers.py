"""What is written reads back the same, and anything else gets one of the project's own errors."""

import operator
import re
from datetime import datetime, timedelta
from random import Random

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace
from rigs.garbage import OBJECTS, PIECES, ROUNDS, spoilt, spoilt_toml, strays
from shapes import discs, placed

import stereoview
from stereoview import SettingError, load_samples
from stereoview.albums import Scanning
from stereoview.analysis.tracking import Tracker
from stereoview.analysis.tracking.picks import Pick, as_picks, frame_of, load_picks, save_picks
from stereoview.comparing import Series
from stereoview.contrasting import Classifying, Grouping
from stereoview.data.field import as_field
from stereoview.data.sources import find_files
from stereoview.dates import frame_at, iso, period
from stereoview.fetching import Erddap, Ndbc
from stereoview.input.actions import ACTIONS
from stereoview.input.bindings import load_actions
from stereoview.options import options_of, updated
from stereoview.outlying import Outlying
from stereoview.parameters import Scoring, with_stored
from stereoview.predicting import Prediction
from stereoview.reading import Reading
from stereoview.scene.browsing import BrowserSettings
from stereoview.scene.contrasts import RegionSettings
from stereoview.scene.cuts import Cut, parse_cuts
from stereoview.scene.exploring import ExplorerSettings
from stereoview.scene.room import SQUARE, Projector, Room, load_room, save_room
from stereoview.scene.settings import Movie, Settings
from stereoview.scene.space import Space
from stereoview.scene.tour import Data, Tour, load_tour, stop_of, with_stop
from stereoview.studies import Periodicity, Tracking

GROUPS = (
    *(Settings, ExplorerSettings, BrowserSettings, RegionSettings, Movie, Reading, Scoring),
    *(Scanning, Series, Grouping, Classifying, Erddap, Ndbc, Outlying, Prediction, Periodicity),
    Tracking,
)
OPTIONS = [*{(o.name, o.parse): o for g in GROUPS for o in options_of(g).values()}.values()]
FIELD = as_field(placed(discs(6, (20, 30), (10, 8), radius=4)))
SPACE = Space(FIELD.lon.values, FIELD.lat.values, FIELD.time.values, True)
TABLE = """date,time,lon,lat,species,depth (m),salinity,cellcount
2018-09-03,07:30,-83.5,27.25,Karenia brevis,0.5,35,1500
2018-09-14,,-83.1,27.5,Karenia brevis,2,28.5,<1000
2018-10-25,14:00,-82.9,26,"Karenia brevis",surface,NA,0
"""
WIND = "time,lon,lat,wspd,wdir\n2020-01-01,-83,27,5,270\n2020-01-02,-83,27,6,90\n"
ROOM = """version = 1
mode = "sbs"
screen_width = 3.5
crosstalk = [0.04, 0.05, 0.06]
[left]
monitor = [1920, 0, 1920, 1080]
flip_x = true
corners = [[0.01, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]
"""
TOUR = """version = 1
[data]
files = ["a.nc"]
sim = ["none"]
[data.reading]
end = 2020-01-08
box = [-86, 25, -84, 26]
where = ["depth<5"]
[[stop]]
caption = "Here"
time = 2020-01-02
level = 1
cut = ["time=..50%"]
pan = [0.1, 0]
pick = ["-85.6,25.5,0"]
thresholds = ["2020-01-03=0.8"]
move = 2
"""
BINDINGS = 'version = 1\n[keys]\nundo = "ctrl+u"\nzoom = ["1", "2"]\n[pad]\nundo = "lb+a"\n'
PARAMETERS = "version = 1\nlevel = 1\n[automaton]\ngrowth = 0.1\ndrift = [1, 0]\nmembers = 4\n"
PICKS = """version = 1
level = 1.0
[[pick]]
x = -85.6
y = 25.5
time = "2020-01-01"
[options]
jump = 2.0
"""


@pytest.fixture
def random():
    return Random(ROUNDS)


def times(count):
    return range(count * ROUNDS)


def text(random):
    return "".join(random.choices([p for p in PIECES if p != "\ud800"], k=random.randint(1, 8)))


def test_no_option_fails_in_any_other_way(random):
    found = {}
    for option in OPTIONS:
        examples = [option.default_text, *re.findall(r"\S*\d\S*\w", option.help)]
        typed = [spoilt(random, random.choice(examples)) for _ in times(60 if option.parse else 8)]
        found[option.name] = strays(option.convert, [*OBJECTS, *typed])
    assert not [f"{name}: {kind}" for name, kinds in found.items() for kind in kinds]


def test_what_an_option_gives_it_takes_back_unchanged(random):
    for option in (o for o in OPTIONS if o.name != "average"):  # which is stored as it was typed
        examples = [option.default, *re.findall(r"\S*\d\S*\w", option.help)]
        for given in (*examples, *(spoilt(random, str(one)) for one in examples * 3 * ROUNDS)):
            try:
                value = option.convert(given)
            except SettingError:
                continue
            assert option.convert(value) == value, (option.name, given)


def test_sizes_boxes_and_durations_read_as_written(random):
    for _ in times(200):
        size, gap = (random.randint(1, 8192), random.randint(1, 8192)), random.choice("xX×, ")
        assert Settings().but(size=gap.join(map(str, size)))["size"] == size
        south, north = sorted(random.uniform(-90, 90) for _ in "sn")
        box = random.uniform(-180, 360), south, random.uniform(-180, 360), north
        written = random.choice([",".join(map(repr, box)), str(box), str([*box])])
        assert updated(Reading(), {"box": written}).selection.box == box
        amount, (unit, days) = round(random.uniform(0.1, 99), 3), random.choice(DURATIONS)
        for given in (f"{amount}{unit}", timedelta(amount * days)):
            every = updated(Reading(), {"every": given}).gridding.every
            assert every == pytest.approx(amount * days, abs=1e-9)


DURATIONS = ("", 1), ("d", 1), (" Days", 1), ("h", 1 / 24), (" minutes", 1 / 1440), ("w", 7)


@pytest.mark.parametrize(
    ("name", "given"),
    [
        *(("every", wrong) for wrong in ("30s", "5ms", "2ree", "3ds", "1dute")),
        ("average", "3600s"),
        ("radius", "5ms"),
        ("box", "0,25,1e30,29"),
        ("where", [None]),
        ("size", b"12"),
        ("size", {640, 480}),
        ("size", "640.5x480"),
        ("pan", "1e308,0"),
        ("time", True),
        ("cut", "lon=1...5"),
        ("cut", "lon=1..2..3"),
    ],
)
def test_what_could_be_misread_is_refused(name, given):
    with pytest.raises(SettingError, match=f"{name} cannot be"):
        updated(Reading() if name in options_of(Reading) else Settings(), {name: given})


def test_a_date_covers_what_the_calendar_says(random):
    second = np.timedelta64(1, "s")
    for _ in times(300):
        moment = datetime.min + timedelta(seconds=random.randrange(315_500_000_000))
        unit, length = random.choice([*zip("YMDhms", (4, 7, 10, 13, 16, 19), strict=True)])
        start = np.datetime64(moment, unit)
        assert period(moment.isoformat()[:length]) == (start, start + 1 - second)
        assert period(iso(np.datetime64(moment)))[0] == np.datetime64(moment)


def test_a_date_that_the_calendar_lacks_is_refused(random):
    for _ in times(500):
        parts = [random.randint(1990, 2030), *(random.randint(0, n) for n in (20, 33, 26, 70))]
        written = "{}-{}-{} {}:{:02}".format(*parts)
        try:
            expected = np.datetime64(datetime(*parts))
        except ValueError:
            with pytest.raises(SettingError, match="not a date"):
                period(written)
        else:
            assert period(written)[0] == expected


def test_cuts_read_as_written(random):
    def end():
        return random.choice(["", f"{random.uniform(0, 100):.3f}%", repr(random.uniform(-90, 90))])

    for _ in times(200):
        cuts = tuple(Cut(random.randrange(3), end(), end()) for _ in range(random.randint(1, 4)))
        assert parse_cuts(random.choice([",", "; ", " "]).join(map(str, cuts))) == cuts


@pytest.mark.parametrize(
    ("example", "use"),
    [
        ("2020-01-05T07:00", period),
        ("2020-01-05", lambda text: frame_at(SPACE.times, Settings().but(time=text)["time"])),
        ("3", lambda text: frame_at(np.arange(5), Settings().but(time=text)["time"])),
        ("lon=-85.5..-85,time=2..60%", lambda text: SPACE.kept(Settings().but(cut=text)["cut"])),
        ("time=2020-01-02..", lambda text: SPACE.kept(Settings().but(cut=text)["cut"])),
        ("2020..2020-01-04", lambda text: SPACE.frames_in(Settings().but(during=text)["during"])),
        (
            "2020-01-03=0.8",
            lambda text: SPACE.stepped(Settings().but(thresholds=text)["thresholds"], 0.5),
        ),
        ("-85,25.5,2020-01-02", lambda text: frame_of(SPACE.times, as_picks(text)[0].time)),
        ("8,10,2", lambda text: frame_of(np.arange(5), as_picks(text)[0].time)),
    ],
)
def test_text_that_meets_the_data_fails_in_no_other_way(random, example, use):
    use(example)
    assert not strays(use, (spoilt(random, example) for _ in times(400)))


def test_long_nonsense_is_refused_before_a_pattern_can_labour_over_it():
    for option in (o for o in OPTIONS if o.parse):
        for given in ("1" * 2001, ["a=" + " " * 2001]):
            with pytest.raises(SettingError, match="at most 2,000 characters") as error:
                option.convert(given)
            assert len(str(error.value)) < 300


def test_a_room_reads_as_written(random, tmp_path):
    def projector():
        corners = tuple(tuple(at + random.uniform(-0.2, 0.2) for at in one) for one in SQUARE)
        monitor = random.randint(-4000, 4000), 0, random.randint(1, 8000), 1080
        gain = tuple(random.uniform(0.05, 1) for _ in "rgb")
        return Projector(random.choice([None, monitor]), random.random() < 0.5, True, corners, gain)

    for _ in times(30):
        leaks = tuple(10 ** random.uniform(-9, -0.4) for _ in "rgb")
        room = Room("rows", True, False, random.uniform(1, 99), 3, leaks, projector(), projector())
        save_room(room, tmp_path / "a.toml")
        assert replace(load_room(tmp_path / "a.toml"), source="") == room


def test_a_tour_reads_as_written(random, tmp_path):
    tour, views = Tour(tmp_path / "a.toml", Data((str(tmp_path / "é [1].nc"),))), []
    for _ in range(40):
        views.append(
            Settings().but(
                caption=text(random),
                title=random.choice([None, text(random), "a = [\n1,\n]"]),
                level=random.lognormvariate(0, 20),
                time=random.randrange(99),
                azimuth=random.randint(-720, 720) / 4,
                cut=random.choice([None, "lon=-84..,time=..60%"]),
                drift=(random.gauss(0, 1e-6), random.gauss(0, 1e20)),
                pick=[(random.random(), random.random(), "2020-01-02")],
            )
        )
        tour = with_stop(tour, stop_of(views[-1]))
    read = load_tour(tour.path)
    assert [stop.applied_to(Settings()) for stop in read.stops] == views and read.data == tour.data


def test_picks_read_as_written(random, tmp_path):
    for _ in times(30):
        when = random.choice([random.randrange(99), 0.5, "2020-01-02T03:04:05"])
        picks = [Pick(random.gauss(0, 99), random.gauss(0, 1e-5), when) for _ in range(3)]
        stored = {"pick": picks, "level": random.lognormvariate(0, 20), "jump": 2.5}
        save_picks(tmp_path / "a.toml", picks, stored["level"], {"jump": 2.5})
        assert load_picks(tmp_path / "a.toml") == stored


def test_bindings_read_as_written(random, tmp_path):
    buttons = [a.name for a in ACTIONS if not a.rate and a.name != "mode"]
    for _ in times(10):
        keys = [f"ctrl+shift+{key}" for key in random.sample("abcdefgh0123,./;=[]", 8)]
        wanted = dict(zip(random.sample(buttons, 8), keys, strict=True))
        lines = (f'{name} = "{key}"' for name, key in wanted.items())
        (tmp_path / "a.toml").write_text("\n".join(["version = 1", "[keys]", *lines]))
        read = {action.name: action.keys for action in load_actions(str(tmp_path / "a.toml"))}
        assert read.items() >= wanted.items()


def use_room(path):
    assert np.isfinite(load_room(path).left.to_picture()).all()


def use_tour(path):
    tour = load_tour(path)
    for stop in tour.stops:
        SPACE.kept(stop.applied_to(Settings())["cut"])
    find_files(tour.data.paths)


def use_picks(path):
    Tracker(FIELD, **load_picks(path))


READERS = {
    ROOM: use_room,
    TOUR: use_tour,
    BINDINGS: lambda path: load_actions(str(path)),
    PARAMETERS: lambda path: Settings().but(**with_stored(path, {})),
    PICKS: use_picks,
}


@pytest.mark.parametrize("good", READERS, ids=["room", "tour", "bindings", "parameters", "picks"])
def test_a_spoilt_file_fails_in_no_other_way(random, tmp_path, good):
    def read(content):
        (tmp_path / "a.toml").write_bytes(content)
        READERS[good](tmp_path / "a.toml")

    (tmp_path / "a.nc").touch()
    read(good.encode())
    assert not strays(read, (spoilt_toml(random, good) for _ in times(300)))


@pytest.mark.parametrize(
    ("good", "old", "new", "cause"),
    [
        (PARAMETERS, "level", "levle", "levle"),
        (PARAMETERS, "level = 1", "windage = 1", "windage"),
        (PARAMETERS, "level = 1", "level = nan", "level"),
        (PARAMETERS, "members = 4", "Growth = 2", "growth"),
        (PICKS, "jump", "field", "field"),
        (PICKS, "level = 1.0", "level = inf", "level"),
        (ROOM, "version = 1", "version = true", "version"),
        (ROOM, "1920, 1080]", "-1920, 1080]", "monitor"),
    ],
    ids=lambda text: text[-12:],
)
def test_a_slip_in_a_file_is_not_passed_over(tmp_path, good, old, new, cause):
    (tmp_path / "a.toml").write_text(good.replace(old, new))
    with pytest.raises(SettingError, match=rf"a\.toml.*{cause}"):
        READERS[good](tmp_path / "a.toml")


def test_where_keeps_the_rows_that_arithmetic_does(random, tmp_path):
    days = pd.Timestamp("2018-01-01") + pd.to_timedelta(random.choices(range(90), k=60), "D")
    table = pd.DataFrame({"date": days, "lon": -83.5, "lat": 27.5, "count": range(60)})
    table["salinity"] = [random.randint(-8, 8) / 4 for _ in days]
    table.to_csv(tmp_path / "a.csv", index=False)
    signs = {"<": "lt", "<=": "le", "=": "eq", "!=": "ne", ">=": "ge", ">": "gt"}
    for _ in times(40):
        name, (sign, test) = random.choice(["date", "salinity"]), random.choice([*signs.items()])
        limit = table[name].drop_duplicates().sort_values().iloc[random.randint(1, 9)]
        where = random.choice(["", " "]).join([name.upper(), sign, str(limit)[:10]])
        expected = table["count"][getattr(operator, test)(table[name], limit)]
        assert load_samples(tmp_path / "a.csv", where=where).value.tolist() == expected.tolist()


def test_a_spoilt_where_fails_in_no_other_way(random, tmp_path):
    (tmp_path / "a.csv").write_text(TABLE)
    placed(discs(2)).expand_dims(member=[1, 2]).to_netcdf(tmp_path / "a.nc")
    good = "salinity>30", "date<=2018-09", "species=Karenia brevis", "depth!=2", "time>2018-09-04"
    typed = (spoilt(random, random.choice(good)) for _ in times(150))
    assert not strays(lambda where: load_samples(tmp_path / "a.csv", where=where), typed)
    typed = (spoilt(random, "member=2") for _ in times(30))
    assert not strays(lambda where: stereoview.load(tmp_path / "a.nc", where=where), typed)


@pytest.mark.parametrize(
    ("read", "good"),
    [
        (load_samples, TABLE),
        (stereoview.load_series, "date,a,b\n2020-01-01,1,2.5\n2020-01-02,,3\n2020-01-03,2,4\n"),
        (
            stereoview.load_forcing,
            WIND,
        ),
    ],
    ids=["samples", "series", "wind"],
)
def test_a_spoilt_table_fails_in_no_other_way(random, tmp_path, read, good):
    def load(content):
        (tmp_path / "a.csv").write_bytes(content.encode(errors="surrogatepass"))
        read(tmp_path / "a.csv")

    load(good)
    assert not strays(load, (spoilt(random, good) for _ in times(120)))


def test_a_spoilt_row_changes_no_other(random, tmp_path):
    rows = [f"2018-09-{day},-83.{day},27.{day},{day}00" for day in range(10, 30)]
    for _ in times(80):
        bad = re.sub('["\n\0]', "", spoilt(random, "2018-09-09,-83.5,27.25,150"))
        content = "\n".join(["date,lon,lat,count", *rows[:9], bad, *rows[9:], ""])
        (tmp_path / "a.csv").write_bytes(content.encode(errors="replace"))
        read = load_samples(tmp_path / "a.csv", dates="day-first")
        read = pd.concat([read[:9], read[-11:]])
        assert read.value.tolist() == [*range(1000, 3000, 100)], bad
        assert read.time.dt.day.tolist() == [*range(10, 30)], bad
        assert read.lon.tolist() == [float(row.split(",")[1]) for row in rows], bad
