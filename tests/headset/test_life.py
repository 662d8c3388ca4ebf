import json
import os
import struct
import subprocess
import sys
import threading

import pytest

from stereoview.app.headset.comfort import RUNGS, Comfort
from stereoview.errors import DisplayError
from stereoview.kernels import CORES, pool
from stereoview.render.headset.life import HeadsetGone, Life
from stereoview.render.headset.runtime import NO_RUNTIME, OPENGL, PRESENCE, extensions_from

PERIOD = 1 / 90


def test_frames_and_input_follow_the_sessions_states():
    life, seen = Life(), []
    for state in "READY SYNCHRONIZED VISIBLE FOCUSED VISIBLE SYNCHRONIZED STOPPING IDLE".split():  # noqa: SIM905
        life = life.entering(state)
        seen.append(life.running + life.watched + life.listening)
    assert seen == [1, 1, 2, 3, 2, 1, 0, 0]


def test_a_headset_that_is_taken_off_or_lost_still_gets_frames_and_the_wall_is_told():
    off, lost = Life("FOCUSED", worn=False), Life("FOCUSED", tracked=False)
    assert off.running and lost.running and not (off.watched or off.listening or lost.watched)
    assert "put on" in off.notice and "tracking" in lost.notice and not Life("FOCUSED").notice
    assert off.entering("STOPPING").entering("READY").entering("FOCUSED").listening


@pytest.mark.parametrize(("state", "returns"), [("EXITING", False), ("LOSS_PENDING", True)])
def test_only_a_session_that_was_lost_is_sought_again(state, returns):
    with pytest.raises(HeadsetGone) as gone:
        Life("FOCUSED").entering(state)
    assert gone.value.may_return == returns


def run(comfort, costs, frames):
    """Each rung costs a share of the period. Returns the rungs drawn."""
    steps = []
    for _ in range(frames):
        steps.append(RUNGS.index(comfort.rung))
        comfort.drew(costs[steps[-1]] * PERIOD, PERIOD)
    return steps


def test_detail_drops_before_any_frame_is_late_and_returns():
    comfort = Comfort()
    assert run(comfort, [0.95, 0.85, 0.6, 0.5, 0.3, 0.2], 300)[4:] == [2] * 296
    assert run(comfort, [0.3] * 6, 200)[-1] == 0


def test_one_slow_frame_changes_nothing_and_a_marginal_picture_does_not_flicker():
    comfort = Comfort()
    for cost in [0.5] * 10 + [5] + [0.5] * 10:
        comfort.drew(cost * PERIOD, PERIOD)
    assert comfort.rung == RUNGS[0]
    assert run(comfort, [1.2, 0.35], 90 * 60).count(0) <= 10


def test_a_frames_work_does_not_queue_behind_a_jobs():
    release = threading.Event()
    job = threading.Thread(target=lambda: [pool.submit(release.wait) for _ in range(2 * CORES)])
    job.start()
    job.join()
    try:
        assert pool.submit(abs, -1).result(30) == 1
    finally:
        release.set()


def test_a_runtime_is_asked_only_for_what_it_offers_and_must_offer_opengl():
    assert extensions_from({OPENGL, PRESENCE, "XR_KHR_vulkan_enable"}) == [OPENGL, PRESENCE]
    with pytest.raises(DisplayError, match=r"does not take OpenGL.*SteamVR"):
        extensions_from({"XR_KHR_D3D11_enable"})


@pytest.mark.parametrize(
    ("without", "message"),
    [("", NO_RUNTIME), ("sys.modules['xr'] = None", 'install ".[vr]"')],
    ids=["no runtime", "no extra"],
)
def test_view_and_doctor_give_the_same_one_message(tmp_path, without, message):
    def command(*words):
        code = f"import sys; from stereoview.cli import main\n{without}\nmain()"
        env = os.environ | {"XR_RUNTIME_JSON": str(tmp_path / "absent.json"), "COLUMNS": "400"}
        return subprocess.run(
            [sys.executable, "-c", code, *words], env=env, capture_output=True, text=True
        )

    viewed, checked = command("view", "bloom.nc", "--mode", "vr"), command("doctor", "--json")
    cure = next(
        f["cure"] for f in json.loads(checked.stdout)["findings"] if f["topic"] == "headset"
    )
    assert message in cure and checked.returncode == 0 and not checked.stderr
    assert viewed.returncode and cure in viewed.stderr and len(viewed.stderr.splitlines()) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="it stands in for Windows")
def test_windows_handles_reach_the_runtime_whole_and_in_the_specifications_order(monkeypatch):
    xr = pytest.importorskip("xr")
    from OpenGL import WGL
    from xr.platform.windows import GraphicsBindingOpenGLWin32KHR

    from stereoview.render.headset import binding

    device, context = 2**64 - 2**20, 2**40 + 2
    monkeypatch.setattr(xr, "GraphicsBindingOpenGLWin32KHR", GraphicsBindingOpenGLWin32KHR, False)
    monkeypatch.setattr(WGL, "wglGetCurrentDC", lambda: device)
    monkeypatch.setattr(WGL, "wglGetCurrentContext", lambda: context)
    fields = struct.unpack("iPPP", bytes(binding._wgl_binding()))
    assert fields == (1_000_023_000, 0, device, context)  # type, next, hDC, hGLRC
