import os
from contextlib import ExitStack
from pathlib import Path

import pytest
from rigs.desk import Desk, need, x_server

import stereoview

SHARED = Path(os.environ.get("STEREOVIEW_TEST_DATA", Path(__file__).parents[2] / "shared/data"))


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


@pytest.fixture
def desk(tmp_path):
    need("Xvfb", "xdotool")
    with x_server("Xvfb", "-screen", "0", "1400x800x24") as display:
        yield Desk(display, tmp_path)
