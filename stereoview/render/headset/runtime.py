"""Find the OpenXR runtime and its headset, or say what is missing."""

import os
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from types import SimpleNamespace
from typing import Any

from stereoview.errors import DisplayError
from stereoview.extras import optional

OPENGL, EGL, PRESENCE = "XR_KHR_opengl_enable", "XR_MNDX_egl_enable", "XR_EXT_user_presence"

NO_RUNTIME = (
    "There is no active OpenXR runtime. Install SteamVR, Meta Quest Link or Monado, and make it "
    "the OpenXR runtime in its settings."
)
NO_HEADSET = (
    "The OpenXR runtime has no headset. Plug it in and switch it on, then start the runtime: "
    "SteamVR, Link on a Quest, or monado-service."
)
NO_OPENGL = (
    "The active OpenXR runtime does not take OpenGL. Make SteamVR, Meta Quest Link or Monado the "
    "active runtime: SteamVR can drive most other makers' headsets."
)


def extensions_from(offered: Collection[str]) -> list[str]:
    """Those to enable."""
    if OPENGL not in offered:
        raise DisplayError(NO_OPENGL)
    return [name for name in (OPENGL, EGL, PRESENCE) if name in offered]


class Runtime:
    """An OpenXR instance with a headset. It needs no window and no OpenGL context."""

    _xr: Any

    def __init__(self) -> None:
        if sys.platform not in ("linux", "win32"):
            raise DisplayError("OpenXR does not run on this system. Use Windows or Linux for vr.")
        if sys.platform == "win32":
            # This part of pyopenxr, which nothing here uses, needs Visual Studio's debug libraries.
            stand_in: Any = SimpleNamespace(insertXrApiLayer=None)
            sys.modules.setdefault("xr.api_layer.raw_functions", stand_in)
        xr = self._xr = optional("xr", "vr", "A headset")
        self.instance: Any = None
        self.extensions: list[str] = []
        try:
            with _unheard():
                self._open(xr)
        except xr.XrException as error:
            self.close()
            # Some runtimes make no instance without a headset, but all list their extensions.
            raise DisplayError(NO_HEADSET if self.extensions else NO_RUNTIME) from error

    def _open(self, xr: Any) -> None:
        offered = xr.enumerate_instance_extension_properties()
        self.extensions = extensions_from([one.extension_name.decode() for one in offered])
        wanted = xr.InstanceCreateInfo(
            application_info=xr.ApplicationInfo("stereoview"),
            enabled_extension_names=self.extensions,
        )
        self.instance = xr.create_instance(wanted)
        self.system = xr.get_system(
            self.instance, xr.SystemGetInfo(xr.FormFactor.HEAD_MOUNTED_DISPLAY)
        )
        names = (
            xr.get_system_properties(self.instance, self.system).system_name,
            xr.get_instance_properties(self.instance).runtime_name,
        )
        self.name = ", on ".join(name.decode(errors="replace") for name in names)

    def close(self) -> None:
        """Its session, spaces, swapchains and actions go with it."""
        instance, self.instance = self.instance, None
        if instance:
            with suppress(self._xr.XrException), _unheard():
                self._xr.destroy_instance(instance)


@contextmanager
def _unheard() -> Iterator[None]:
    """The loader and runtimes print pages when they fail. XR_LOADER_DEBUG=all lets them."""
    if "XR_LOADER_DEBUG" in os.environ:
        yield
        return
    kept = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
