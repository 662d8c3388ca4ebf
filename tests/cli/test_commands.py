import json
import os
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from shapes import discs, placed

import stereoview
from stereoview.cli import app, example_of, main

ROOT = Path(__file__).parents[2]
HEADLESS = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")}


def python(*words, **options):
    options = {"env": HEADLESS} | options
    return subprocess.run([sys.executable, *words], capture_output=True, text=True, **options)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command in a folder that holds bloom.nc; gives its exit status and what it printed."""
    monkeypatch.chdir(tmp_path)
    placed(discs()).to_netcdf("bloom.nc")

    def run(words):
        monkeypatch.setattr(sys, "argv", ["stereoview", *words.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, capsys.readouterr().out

    return run


def test_render_writes_what_the_library_draws(run):
    flags = "--level 1 --mode sbs --scene cube --size 320x200 --azimuth -40 --balance -0.5"
    assert (
        run(f"render bloom.nc {flags} --cut time=..60% --cut lon=-85.. --no-overlay -o a.png")[0]
        == 0
    )
    viewer = stereoview.Viewer(stereoview.load("bloom.nc"), level=1, mode="sbs", scene="cube")
    viewer.set(
        size=(320, 200), azimuth=-40, balance=-0.5, cut="time=..60%,lon=-85..", overlay=False
    )
    np.testing.assert_array_equal(Image.open("a.png"), viewer.snapshot())


def test_info_says_what_was_read(run):
    found = json.loads(
        run("info bloom.nc --json --at -84.9,26.5,2020-01-02 --box -86,25,-84,28")[1]
    )
    expected = {"variable": "chlor_a", "units": "mg m-3", "shape": [10, 60, 41], "value": 2}
    assert found.items() >= (expected | {"start": "2020-01-01", "end": "2020-01-10"}).items()
    assert "10 frames of 60 rows x 80 columns" in run("info bloom.nc")[1]


def test_a_saved_simulation_draws_as_the_automaton_does(run):
    run("simulate bloom.nc --level 1 --seed 2 -o sim.nc")
    run("render bloom.nc --sim sim.nc --time 5 --size 640x360 -o saved.png")
    run("render bloom.nc --level 1 --seed 2 --time 5 --size 640x360 -o live.png")
    np.testing.assert_array_equal(Image.open("saved.png"), Image.open("live.png"))


def test_the_demos_files_open_and_say_that_they_are_synthetic(run):
    run("demo --write-data files")
    for name in ("observations.nc", "model.nc", "samples.csv"):
        assert stereoview.load(f"files/{name}").attrs["synthetic"]
    assert run("render files/observations.nc --sim files/model.nc --size 320x200 -o a.png")[0] == 0
    assert "already exists" in run("demo --write-data files")[0]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("info absent.nc", "There is no file absent.nc"),
        ("info short.nc", "short.nc is truncated"),
        ("info page.nc", "page.nc is not NetCDF"),
        ("info empty.csv", "is empty"),
        ("info paper.pdf", "not a kind of file"),
        ("info bloom.nc --var sst", "Choose from: chlor_a"),
        ("info bloom.nc --at 26,-85,2020-01-02", "longitude first"),
        ("render bloom.nc --level 7 -o a.png", "runs from 0 to 2 mg/m³"),
        ("simulate bloom.nc --level -1 -o a.nc", "runs from 0 to 2 mg/m³"),
        ("score bloom.nc --end 2020-01-01", "only one frame"),
        ("render bloom.nc --mode wall -o a.png", "expected one of anaglyph"),
        ("render bloom.nc -o a.xyz", "end its name in .png"),
        ("render bloom.nc -o nowhere/a.png", "no folder nowhere"),
        ("simulate bloom.nc -o ./bloom.nc", "never overwritten"),
    ],
)
def test_a_mistake_gives_one_message_and_writes_nothing(run, words, cause):
    Path("short.nc").write_bytes(Path("bloom.nc").read_bytes()[:3000])
    for name, text in {"page.nc": "<html>", "empty.csv": "", "paper.pdf": "%PDF"}.items():
        Path(name).write_text(text)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, printed = run(words)
    assert cause in status and "\n" not in status and not printed
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.skipif(sys.platform != "linux", reason="EGL and DISPLAY are Linux's")
@pytest.mark.parametrize(
    ("words", "environment", "cure"),
    [
        ("render bloom.nc -o a.png", {"__EGL_VENDOR_LIBRARY_FILENAMES": "none"}, "libgl1-mesa-dri"),
        ("view bloom.nc", {}, "stereoview render"),
        ("calibrate hall.toml", {}, "has the projectors"),
    ],
)
def test_no_opengl_or_no_display_names_the_cure(run, words, environment, cure):
    done = python("-m", "stereoview", *words.split(), env=HEADLESS | environment)
    assert done.returncode == 1 and cure in done.stderr and len(done.stderr.splitlines()) == 1


def test_help_gives_every_command_an_example_that_parses(run):
    listing = " ".join(run("--help")[1].replace("│", " ").split())
    for name in (name for name in app if not name.startswith("-")):
        example = example_of(app[name])
        assert example in listing
        assert shlex.split(example)[1] == name
        app.parse_args(shlex.split(example)[1:], exit_on_error=False)


def test_importing_and_help_load_neither_opengl_nor_numba():
    loaded = python("-X", "importtime", "-m", "stereoview", "view", "--help")
    assert "--balance" in loaded.stdout and "stereoview.cli" in loaded.stderr
    assert not any(name in loaded.stderr for name in ("OpenGL", "numba", "xarray"))


@pytest.mark.long  # a new copy compiles its kernels anew
@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a display")
def test_the_wheel_runs_the_demo_outside_the_checkout(tmp_path):
    source = shutil.copytree(
        ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "*.egg-info", "build")
    )
    built = python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source)
    assert built.returncode == 0, built.stderr
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        modules = {path.relative_to(ROOT).as_posix() for path in ROOT.glob("stereoview/**/*.py")}
        assert modules | {"stereoview/py.typed"} <= set(wheel.namelist())
        assert any(name.endswith("/licenses/LICENSE") for name in wheel.namelist())
    shutil.rmtree(source)
    done = python("-m", "stereoview", "demo", "--size", "640x360", cwd=tmp_path / "site")
    assert str((tmp_path / "site/stereoview-demo.png").resolve()) in done.stdout, done.stderr
    assert Image.open(tmp_path / "site/stereoview-demo.png").size == (640, 360)


@pytest.mark.parametrize("change", [{"name": "chl"}, {"units": "kg m-3"}, {}])
def test_a_model_named_beside_the_observations_is_pointed_to_sim(run, change):
    model = placed(discs() + 1).assign_attrs(change)
    model.rename(change.get("name", model.name)).to_netcdf("model.nc")
    status, _ = run("score bloom.nc model.nc")
    assert "bloom.nc" in status and "model.nc" in status and "with --sim" in status


def test_a_pipe_that_lacks_a_letter_gets_it_spelt_out(run):
    placed(discs()).assign_attrs(units="µg/L").to_netcdf("micro.nc")
    ascii_only = HEADLESS | {"PYTHONIOENCODING": "ascii"}
    done = python("-m", "stereoview", "info", "micro.nc", env=ascii_only)
    assert r"\xb5g/L" in done.stdout, done.stderr


def test_info_speaks_of_one_frame_in_the_singular(run):
    printed = run("info bloom.nc --end 2020-01-01")[1]
    assert "1 frame of 60 rows x 80 columns" in printed and "time        2020-01-01\n" in printed
