import os
from contextlib import ExitStack
from pathlib import Path

import pytest
from rigs.desk import Desk, need, running, until, x_server

import stereoview
from stereoview.app.warming import Warming

SHARED = Path(os.environ.get("STEREOVIEW_TEST_DATA", Path(__file__).parents[2] / "shared/data"))


def pytest_xdist_setupnodes():
    """Each worker has one core, on which the threads of BLAS and OpenMP would only spin."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_itemcollected(item):
    if "shared" in item.fixturenames:
        item.add_marker(pytest.mark.long)


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip(f"the shared data is not in {SHARED}; set STEREOVIEW_TEST_DATA")
    return SHARED


@pytest.fixture
def viewer():
    """Makes small viewers of the data alone, and closes them."""
    with ExitStack() as stack:

        def make(truth, sim=None, **settings):
            plain = {"size": (400, 300), "overlay": False, "antialias": False}
            return stack.enter_context(stereoview.Viewer(truth, sim, **plain | settings))

        yield make


@pytest.fixture(params=["cpu", "gl"])
def each_way_of_drawing(request, monkeypatch):
    """`auto` chooses the rasteriser, or else all that it would on a GPU."""
    from stereoview.render import renderer

    monkeypatch.setattr(renderer, "_SOFTWARE", ("",) if request.param == "cpu" else ())


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    """No test reads or writes the user's own rooms, bindings or last view."""
    for kind in ("config", "state", "data"):
        monkeypatch.setenv(f"XDG_{kind.upper()}_HOME", str(tmp_path / kind))


@pytest.fixture(autouse=True)
def no_window_unasked(monkeypatch):
    """On a desktop, a command would open its window there and wait."""
    monkeypatch.setattr("stereoview.cli.showing._has_display", lambda: False)


@pytest.fixture(scope="session")
def compiled():
    """So that no window under test stands at "Preparing"."""
    warming = Warming(set())
    until(lambda: not warming.is_busy_with({"automaton", "cube"}), 600)
    warming.close()


@pytest.fixture
def wall(tmp_path, compiled):
    """Three 640 x 360 monitors in a row, the last one off, under a window manager."""
    need("Xorg", "xrandr", "xset", "openbox", "xdotool")
    config = Path(__file__).parent / "rigs/xorg.conf"
    with x_server("Xorg", "-config", config, "-logfile", tmp_path / "Xorg.log") as display:
        desk = Desk(display, tmp_path)
        timings = 17.75, 640, 664, 720, 800, 360, 363, 368, 376
        desk.run("xrandr", "--newmode", "small", *timings)
        for output in range(3):
            desk.run("xrandr", "--addmode", f"DUMMY{output}", "small")
        desk.plug(0, primary=True)
        desk.plug(1)
        manager = ["openbox", "--startup", f"touch {tmp_path / 'managed'}"]
        with running(manager, env=desk.env | {"XDG_CACHE_HOME": str(tmp_path)}):
            until((tmp_path / "managed").exists)
            yield desk


@pytest.fixture
def desk(tmp_path, compiled):
    need("Xvfb", "xdotool")
    with x_server("Xvfb", "-screen", "0", "1400x800x24") as display:
        yield Desk(display, tmp_path)
