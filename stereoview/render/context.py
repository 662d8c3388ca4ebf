"""OpenGL with no display: EGL on Linux, CGL on macOS, and a hidden window on Windows."""

import ctypes
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, Protocol

from stereoview.errors import LINUX_PACKAGES, DisplayError

_SURFACELESS = 0x31DD  # EGL_PLATFORM_SURFACELESS_MESA


def no_opengl(reason: object) -> DisplayError:
    cure = "Update the graphics driver."
    if sys.platform == "linux":
        cure = f"Install Mesa, which needs no GPU. On Debian or Ubuntu: {LINUX_PACKAGES}"
    return DisplayError(f"OpenGL 3.3 is unavailable ({reason}). {cure}")


class Context(Protocol):
    def make_current(self) -> None: ...
    def close(self) -> None: ...


def headless_context() -> Context:
    """Call it, and the context's methods, inside `others_set_aside`."""
    if sys.platform == "linux":
        return _EglContext()
    if sys.platform == "darwin":
        return _CglContext()
    from stereoview.render.window import Window

    return Window.hidden()


@contextmanager
def others_set_aside() -> Iterator[None]:
    """Leave the thread's current context as it was found, whichever library owns it.

    On Linux a thread cannot hold an EGL and a GLX context at once, so both are released first.
    """
    restore = _release_current()
    try:
        yield
    finally:
        _release_current()
        restore()
        announce_current()


def announce_current() -> object:
    """Tell PyOpenGL, which keeps state for each context, the current one. Returns its handle."""
    from OpenGL import dispatch, platform

    handle = platform.PLATFORM.GetCurrentContext()
    dispatch.make_current(handle)
    return handle


def forget_current() -> None:
    """Call it before the current context is destroyed."""
    from OpenGL import dispatch

    dispatch.forget_context(announce_current())


def _release_current() -> Callable[[], object]:
    if sys.platform == "linux":
        return _release_egl_or_glx()
    return _release_cgl() if sys.platform == "darwin" else _release_wgl()


def _release_wgl() -> Callable[[], object]:
    from OpenGL import WGL

    from stereoview.render.window import release_current

    device, context = WGL.wglGetCurrentDC(), WGL.wglGetCurrentContext()
    restore_glfws = release_current()  # which knows only the contexts that it made
    return lambda: (restore_glfws(), context and WGL.wglMakeCurrent(device, context))


def _release_cgl() -> Callable[[], object]:
    from OpenGL import CGL

    context = CGL.library().CGLGetCurrentContext()
    CGL.library().CGLSetCurrentContext(None)
    return lambda: CGL.library().CGLSetCurrentContext(context)


def _release_egl_or_glx() -> Callable[[], object]:
    egl = _egl()
    if context := egl.eglGetCurrentContext():
        display = egl.eglGetCurrentDisplay()
        surfaces = [egl.eglGetCurrentSurface(kind) for kind in (egl.EGL_DRAW, egl.EGL_READ)]
        egl.eglMakeCurrent(display, egl.EGL_NO_SURFACE, egl.EGL_NO_SURFACE, egl.EGL_NO_CONTEXT)
        return lambda: egl.eglMakeCurrent(display, *surfaces, context)
    if os.environ.get("DISPLAY"):
        from OpenGL import GLX

        if context := GLX.glXGetCurrentContext():
            display, drawable = GLX.glXGetCurrentDisplay(), GLX.glXGetCurrentDrawable()
            GLX.glXMakeCurrent(display, 0, None)
            return lambda: GLX.glXMakeCurrent(display, drawable, context)
    return lambda: None


@cache
def _egl() -> Any:
    try:
        from OpenGL import EGL, GL  # noqa: F401

        EGL.eglGetCurrentContext()
    except Exception as error:  # a missing library surfaces as any of several errors
        raise no_opengl("its libraries cannot be loaded") from error
    return EGL


def _attributes(pairs: dict[int, int]) -> Any:
    flat = [int(number) for pair in pairs.items() for number in pair] + [_egl().EGL_NONE]
    return (_egl().EGLint * len(flat))(*flat)


def _platforms() -> list[tuple[int, Any]]:
    """Each device, which lists GPUs before software, and then Mesa's own choice."""
    from OpenGL.EGL.EXT.device_enumeration import eglQueryDevicesEXT
    from OpenGL.EGL.EXT.platform_device import EGL_PLATFORM_DEVICE_EXT

    devices, count = (_egl().EGLDeviceEXT * 16)(), _egl().EGLint()
    if eglQueryDevicesEXT:
        eglQueryDevicesEXT(len(devices), devices, ctypes.byref(count))
    return [(EGL_PLATFORM_DEVICE_EXT, d) for d in devices[: count.value]] + [(_SURFACELESS, None)]


class _EglContext:
    def __init__(self) -> None:
        from OpenGL.error import Error

        for platform, native in _platforms():
            try:
                self._open(platform, native)
            except Error:
                continue
            if self._context:
                return
        raise no_opengl("no EGL driver offers it")

    def _open(self, platform: int, native: Any) -> None:
        from OpenGL.EGL.EXT.platform_base import eglGetPlatformDisplayEXT

        egl = _egl()
        # The display is the whole process's, so it is never terminated.
        self._display = eglGetPlatformDisplayEXT(platform, native, None)
        egl.eglInitialize(self._display, None, None)
        egl.eglBindAPI(egl.EGL_OPENGL_API)
        wanted = {
            egl.EGL_SURFACE_TYPE: egl.EGL_PBUFFER_BIT,
            egl.EGL_RENDERABLE_TYPE: egl.EGL_OPENGL_BIT,
        }
        config, count = egl.EGLConfig(), egl.EGLint()
        egl.eglChooseConfig(
            self._display, _attributes(wanted), ctypes.byref(config), 1, ctypes.byref(count)
        )
        version = {
            egl.EGL_CONTEXT_MAJOR_VERSION: 3,
            egl.EGL_CONTEXT_MINOR_VERSION: 3,
            egl.EGL_CONTEXT_OPENGL_PROFILE_MASK: egl.EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
        }
        self._context = egl.eglCreateContext(
            self._display, config, egl.EGL_NO_CONTEXT, _attributes(version)
        )

    def make_current(self) -> None:
        egl = _egl()
        egl.eglMakeCurrent(self._display, egl.EGL_NO_SURFACE, egl.EGL_NO_SURFACE, self._context)
        announce_current()

    def close(self) -> None:
        self.make_current()
        forget_current()
        _egl().eglDestroyContext(self._display, self._context)


class _CglContext:
    """glfw refuses a Mac with no GPU, such as a virtual machine, and any thread but the main."""

    def __init__(self) -> None:
        from OpenGL import CGL

        self._cgl, self._context = CGL.library(), ctypes.c_void_p()
        try:
            pixel_format, _ = CGL.choose_pixel_format("core3")
        except CGL.CGLError as error:
            raise no_opengl(error) from error
        failure = self._cgl.CGLCreateContext(pixel_format, None, ctypes.pointer(self._context))
        self._cgl.CGLDestroyPixelFormat(pixel_format)
        if failure:
            raise no_opengl(CGL.CGLError("CGLCreateContext", failure))

    def make_current(self) -> None:
        self._cgl.CGLSetCurrentContext(self._context)
        announce_current()

    def close(self) -> None:
        self.make_current()
        forget_current()
        self._cgl.CGLSetCurrentContext(None)
        self._cgl.CGLDestroyContext(self._context)
