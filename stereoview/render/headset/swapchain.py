"""One eye's images, which the runtime owns and lends in turn."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import xr
from OpenGL import GL

from stereoview.errors import DisplayError
from stereoview.render.gl import Target

_PATIENCE = 5_000_000_000  # nanoseconds: a runtime that hangs must not take the window with it


class _Lent(Target):
    """Draws into the lower left corner of whichever image is attached."""

    def __init__(self, size: tuple[int, int]) -> None:
        super().__init__((1, 1), False)
        self.texture.delete()
        self.size, self.texture.id = size, 0

    def attach(self, image: int) -> None:
        self.bind()
        self.texture.id = image
        GL.glFramebufferTexture(GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0, image, 0)

    def delete(self) -> None:
        self.texture.id = 0  # the image is the runtime's
        super().delete()


class Swapchain:
    def __init__(self, session: Any, size: tuple[int, int]) -> None:
        # Pictures hold sRGB bytes, and are written unconverted. A runtime would take the bytes of
        # any other format for linear light, and show them too pale.
        if GL.GL_SRGB8_ALPHA8 not in xr.enumerate_swapchain_formats(session):
            raise DisplayError(
                "The OpenXR runtime takes no sRGB pictures. Update it, or use SteamVR or Monado."
            )
        wanted = xr.SwapchainCreateInfo(
            usage_flags=xr.SwapchainUsageFlags.COLOR_ATTACHMENT_BIT
            | xr.SwapchainUsageFlags.TRANSFER_DST_BIT
            | xr.SwapchainUsageFlags.SAMPLED_BIT,
            format=GL.GL_SRGB8_ALPHA8,
            sample_count=1,
            width=size[0],
            height=size[1],
            face_count=1,
            array_size=1,
            mip_count=1,
        )
        self._handle = xr.create_swapchain(session, wanted)
        images = xr.enumerate_swapchain_images(self._handle, xr.SwapchainImageOpenGLKHR)
        self._images, self._target = [one.image for one in images], _Lent(size)
        self._waiting = xr.SwapchainImageWaitInfo(_PATIENCE)

    @contextmanager
    def lent(self, size: tuple[int, int]) -> Iterator[Target]:
        """The next image, of which only `size` is used."""
        if size != self._target.size:
            self._target.delete()
            self._target = _Lent(size)
        index = xr.acquire_swapchain_image(self._handle)
        xr.wait_swapchain_image(self._handle, self._waiting)
        self._target.attach(self._images[index])
        yield self._target
        xr.release_swapchain_image(self._handle)

    @property
    def drawn(self) -> Any:
        area = xr.Rect2Di(xr.Offset2Di(0, 0), xr.Extent2Di(*self._target.size))
        return xr.SwapchainSubImage(self._handle, area)

    def close(self) -> None:
        self._target.delete()
