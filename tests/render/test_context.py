"""Contexts on Windows, and on macOS against a stand-in for its library."""

import sys

import pytest
from OpenGL import CGL
from shapes import ball

from stereoview import DisplayError
from stereoview.render import context

OTHERS, OURS = 7, 8


class VirtualMac:
    """It has only Apple's software renderer, and another library's context is current."""

    def __init__(self):
        self.current, self.living, self.failure = OTHERS, {OTHERS}, 0

    def CGLChoosePixelFormat(self, attributes, found, count):
        is_core = CGL.kCGLOGLPVersion_3_2_Core in attributes
        found._obj.value = count._obj.value = is_core and CGL.kCGLPFAAccelerated not in attributes
        return 0

    def CGLDestroyPixelFormat(self, _):
        pass

    def CGLCreateContext(self, _, shared, made):
        made[0] = OURS
        self.living.add(OURS)
        return self.failure

    def CGLDestroyContext(self, handle):
        self.living.remove(handle.value)

    def CGLGetCurrentContext(self):
        return self.current

    def CGLSetCurrentContext(self, handle):
        self.current = getattr(handle, "value", handle)


@pytest.fixture
def mac(monkeypatch):
    if sys.platform == "darwin":
        pytest.skip("it stands in for macOS")
    library = VirtualMac()
    monkeypatch.setattr(CGL, "library", lambda: library)
    monkeypatch.setattr(context, "sys", type("sys", (), {"platform": "darwin"}))
    for name in ("announce_current", "forget_current"):
        monkeypatch.setattr(context, name, lambda: None)
    return library


def test_a_mac_with_no_gpu_gets_a_context_and_keeps_another_librarys(mac):
    with context.others_set_aside():
        ours = context.headless_context()
        ours.make_current()
        assert mac.current == OURS
    assert mac.current == OTHERS
    with context.others_set_aside():
        ours.close()
    assert (mac.current, mac.living) == (OTHERS, {OTHERS})


def test_a_mac_that_makes_no_context_says_why(mac):
    mac.failure = 10017
    with pytest.raises(DisplayError, match="kCGLBadConnection"):
        context.headless_context()


@pytest.mark.skipif(sys.platform != "win32", reason="WGL is Windows'")
def test_a_context_that_glfw_did_not_make_current_stays_current(viewer):
    from OpenGL import WGL

    with context.others_set_aside():
        other = context.headless_context()
        other.make_current()
        device, handle = WGL.wglGetCurrentDC(), WGL.wglGetCurrentContext()
    WGL.wglMakeCurrent(device, handle)
    viewer(ball(), level=1).snapshot()
    assert handle and WGL.wglGetCurrentContext() == handle
    other.close()
