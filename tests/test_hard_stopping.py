"""Long work shows progress, and Ctrl-C ends it promptly with nothing left behind."""

import os
import select
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pytest
from rigs.workloads import COMMANDS, write_inputs
from shapes import discs, placed

from stereoview.cli import results

pty = pytest.importorskip("pty", reason="only Unix has terminals and signals like these")

PATIENCE = 60  # for a busy machine: what is interrupted here would never end by itself
WRITING = """
import hashlib, os, pathlib, sys, threading, time
from stereoview import stopping
from stereoview.files import written_whole

def ready():
    print("ready", file=sys.stderr)

def swallow():
    while True:
        try:
            ready(), time.sleep(999)
        except KeyboardInterrupt:
            pass

def disguise():
    try:
        ready(), time.sleep(999)
    except KeyboardInterrupt:
        raise ImportError

with stopping.stopping_cleanly(), written_whole(pathlib.Path("a.txt")) as scratch:
    scratch.write_text("new")
    {}
"""


class Terminal:
    """Python at a terminal, in a process group of its own."""

    def __init__(self, process, screen):
        self.process, self._screen, self.shown = process, screen, ""

    def _read(self, seconds):
        with suppress(OSError):  # which is how Linux says that all its users have gone
            if not select.select([self._screen], [], [], seconds)[0]:
                return None
            self.shown += (text := os.read(self._screen, 2**16)).decode(errors="replace")
            return text
        return b""

    def wait_for(self, *words):
        while not any(word in self.shown for word in words):
            assert self._read(10 * PATIENCE), self.shown  # it may have kernels to compile

    def stop(self, number=signal.SIGINT):
        """The exit status, once neither it nor any child of it is left."""
        os.killpg(self.process.pid, number)
        status = self.process.wait(PATIENCE)
        while self._read(PATIENCE):
            pass
        assert "Traceback" not in self.shown and "Exception" not in self.shown, self.shown
        assert self.shown.rfind("\x1b[?25l") <= self.shown.rfind("\x1b[?25h")  # the cursor is back
        return status


@contextmanager
def at_terminal(folder, *words):
    screen, its_end = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "XDG_CACHE_HOME": str(folder.parent / "cache")}
    # A shell's background job, as pytest may be, hands on that Ctrl-C is ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen(
        [sys.executable, *words],
        stdout=subprocess.DEVNULL,
        stderr=its_end,
        cwd=folder,
        env=environment,
        start_new_session=True,
    )
    signal.signal(signal.SIGINT, before)
    os.close(its_end)
    try:
        yield Terminal(process, screen)
    finally:
        process.kill()
        process.wait()
        os.close(screen)


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "work").mkdir()
    return folder


@pytest.mark.parametrize(
    ("work", "number"),
    [
        ("ready(), time.sleep(999)", signal.SIGINT),
        ("ready(), time.sleep(999)", signal.SIGTERM),
        ("ready(), time.sleep(999)", signal.SIGHUP),
        ("disguise()", signal.SIGINT),
        ("stopping.allow(0.1), swallow()", signal.SIGINT),
        ("threading.Thread(target=time.sleep, args=[999]).start(), disguise()", signal.SIGINT),
        (
            "stopping.allow(0.1), threading.Timer(0.1, ready).start(), "
            "hashlib.pbkdf2_hmac('sha512', b'', b'', 2**31 - 1)",  # one long call, like a kernel
            signal.SIGINT,
        ),
    ],
)
def test_a_signal_ends_any_work_and_leaves_the_earlier_file(folder, work, number):
    (folder / "a.txt").write_text("old")
    with at_terminal(folder, "-c", WRITING.format(work)) as terminal:
        terminal.wait_for("ready")
        assert terminal.stop(number) == 128 + number
    assert [(path.name, path.read_text()) for path in folder.iterdir()] == [("a.txt", "old")]


def test_a_second_ctrl_c_does_not_wait(folder):
    with at_terminal(folder, "-c", WRITING.format("stopping.allow(999), swallow()")) as terminal:
        terminal.wait_for("ready")
        terminal.shown = ""
        terminal.process.send_signal(signal.SIGINT)
        terminal.wait_for("ready")
        assert terminal.stop() == 130
    assert not [*folder.iterdir()]


def test_ctrl_c_while_the_program_loads(folder):
    with at_terminal(folder, "-X", "importtime", "-m", "stereoview", "demo") as terminal:
        terminal.wait_for("cyclopts")
        assert terminal.stop() == 130


def test_ctrl_c_ends_a_movie_and_its_encoder(folder):
    placed(discs()).to_netcdf(folder / "a.nc")
    words = "render a.nc --sim none --size 160x90 --seconds 3600 --fps 120 -o a.mp4"
    with at_terminal(folder, "-m", "stereoview", *words.split()) as terminal:
        while not [*folder.glob(".*/*.mp4")]:
            assert terminal._read(0.05) != b"", terminal.shown
        terminal.wait_for("Drawing")
        assert terminal.stop() == 130
        with pytest.raises(ProcessLookupError):
            os.killpg(terminal.process.pid, 0)
    assert [*folder.iterdir()] == [folder / "a.nc"]


def test_a_log_gets_lines_in_place_of_a_bar(monkeypatch, capsys):
    with results.progress_bar("Reading"):
        pass
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr(results, "_FIRST_LINE_SECONDS", 0.01)
    with results.progress_bar("Reading") as progress:
        progress(0.4)
        while "Reading: 40%, " not in (printed := capsys.readouterr()).err:
            time.sleep(0.01)
    assert not printed.out


@pytest.mark.skipif(sys.platform != "linux", reason="/dev/full is Linux's")
def test_results_that_do_not_fit_get_a_message():
    with open("/dev/full", "w") as full:  # noqa: PTH123
        words = [sys.executable, "-m", "stereoview", "--version"]
        done = subprocess.run(words, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1 and done.stderr.startswith("Error: ") and "Make room" in done.stderr
    assert len(done.stderr.splitlines()) == 1


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("inputs") / "work").mkdir()
    write_inputs(folder, 10)
    return folder


@pytest.mark.rig
@pytest.mark.parametrize("command", [*COMMANDS, "demo -o out.mp4"])
def test_every_command_shows_progress_and_stops(inputs, command):
    stages = {
        "render": "Drawing",
        "demo": "Drawing",
        "simulate": "Simulating",
        "forecast": "Forecasting",
        "fit": "Fitting",
        "score": "Scoring",
        "track": "Tracking",
        "periods": "Searching",
        "predict": "Predicting",
        "outliers": "Searching",
        "regions": "Testing",
        "similar": "Searching",
        "cluster": "Clustering",
    }
    before = {*inputs.iterdir()}
    with at_terminal(inputs, "-m", "stereoview", *command.split()) as terminal:
        terminal.wait_for(stages.get(command.split()[0], "Reading"))
        assert terminal.stop() == 130
    assert {*inputs.iterdir()} == before
