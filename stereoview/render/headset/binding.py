"""Describe the current OpenGL context to OpenXR."""

import ctypes
import sys
from typing import Any

import xr
from OpenGL import GL

from stereoview.errors import DisplayError
from stereoview.render.headset.runtime import EGL, Runtime

_KINDS_OF_ERROR = 8  # OpenGL may keep one of each


def current_binding(runtime: Runtime) -> Any:
    # A runtime refuses a session until it has been asked this.
    needs = xr.get_opengl_graphics_requirements_khr(runtime.instance, runtime.system)
    least = needs.min_api_version_supported.major, needs.min_api_version_supported.minor
    own = tuple(int(GL.glGetIntegerv(n)) for n in (GL.GL_MAJOR_VERSION, GL.GL_MINOR_VERSION))
    if own < least:
        raise DisplayError(
            "The OpenXR runtime needs OpenGL {}.{}, and the driver gives {}.{}. ".format(
                *least, *own
            )
            + "Update the graphics driver."
        )
    return _wgl_binding() if sys.platform == "win32" else _egl_binding(runtime) or _glx_binding()


def forget_errors() -> None:
    """SteamVR leaves errors in the context that it is lent, which our next call would raise."""
    for _ in range(_KINDS_OF_ERROR):
        if not GL.glGetError():
            return


def _wgl_binding() -> Any:
    from OpenGL import WGL

    return xr.GraphicsBindingOpenGLWin32KHR(WGL.wglGetCurrentDC(), WGL.wglGetCurrentContext())


def _egl_binding(runtime: Runtime) -> Any:
    from OpenGL import EGL as egl
    from OpenGL import platform

    if not (context := egl.eglGetCurrentContext()):
        return None
    if EGL not in runtime.extensions:
        raise DisplayError(
            "This OpenXR runtime takes OpenGL only through X11. On Wayland, start stereoview with "
            "XDG_SESSION_TYPE=x11."
        )
    display, number, config = egl.eglGetCurrentDisplay(), egl.EGLint(), egl.EGLConfig()
    egl.eglQueryContext(display, context, egl.EGL_CONFIG_ID, ctypes.byref(number))
    wanted = (egl.EGLint * 3)(egl.EGL_CONFIG_ID, number.value, egl.EGL_NONE)
    egl.eglChooseConfig(display, wanted, ctypes.byref(config), 1, ctypes.byref(number))
    finder = ctypes.cast(platform.PLATFORM.EGL.eglGetProcAddress, xr.PFN_xrEglGetProcAddressMNDX)
    return xr.GraphicsBindingEGLMNDX(finder, display, config, context)


def _glx_binding() -> Any:
    from OpenGL import GLX

    display, context = GLX.glXGetCurrentDisplay(), GLX.glXGetCurrentContext()
    screen, number, visual = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
    GLX.glXQueryContext(display, context, GLX.GLX_SCREEN, ctypes.byref(screen))
    GLX.glXQueryContext(display, context, GLX.GLX_FBCONFIG_ID, ctypes.byref(number))
    wanted = (ctypes.c_int * 3)(GLX.GLX_FBCONFIG_ID, number.value, 0)
    config = GLX.glXChooseFBConfig(display, screen.value, wanted, ctypes.byref(number))[0]
    GLX.glXGetFBConfigAttrib(display, config, GLX.GLX_VISUAL_ID, ctypes.byref(visual))
    return xr.GraphicsBindingOpenGLXlibKHR(
        display, visual.value, config, GLX.glXGetCurrentDrawable(), context
    )
