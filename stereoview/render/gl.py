"""Thin wrappers over OpenGL's programs, textures, buffers and framebuffers."""

import ctypes
import weakref
from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

import numpy as np
from OpenGL import GL
from OpenGL.GL.shaders import compileProgram, compileShader
from OpenGL.raw.GL.VERSION import GL_1_1

from stereoview.errors import DisplayError
from stereoview.resources import data_dir
from stereoview.scene import shading
from stereoview.scene.mesh import MISSING, SHARED

_CONSTANTS = {"MISSING": MISSING, "SHARED": SHARED} | {
    name: value for name, value in vars(shading).items() if name.isupper() and np.isscalar(value)
}
_SETTERS = {
    GL.GL_FLOAT: (1, GL.glUniform1fv),
    GL.GL_FLOAT_VEC2: (2, GL.glUniform2fv),
    GL.GL_FLOAT_VEC3: (3, GL.glUniform3fv),
    GL.GL_FLOAT_VEC4: (4, GL.glUniform4fv),
    GL.GL_FLOAT_MAT3: (9, lambda at, n, value: GL.glUniformMatrix3fv(at, n, False, value)),
    GL.GL_FLOAT_MAT4: (16, lambda at, n, value: GL.glUniformMatrix4fv(at, n, False, value)),
}
# By bytes per channel, then channels: the internal format, the layout, and the channel's type.
_FORMATS = {
    (1, 1): (GL.GL_R8, GL.GL_RED, GL.GL_UNSIGNED_BYTE),
    (1, 4): (GL.GL_RGBA8, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE),
    (4, 1): (GL.GL_R32F, GL.GL_RED, GL.GL_FLOAT),
    (4, 3): (GL.GL_RGBA32F, GL.GL_RGB, GL.GL_FLOAT),  # Mesa samples four channels faster
}


def unit_colour(colour: Sequence[int]) -> np.ndarray:
    return np.array(colour) / 255


def address(pixels: np.ndarray) -> ctypes.c_void_p:
    """For OpenGL's raw functions. PyOpenGL's wrappers of them take as long as a small copy."""
    return pixels.ctypes.data_as(ctypes.c_void_p)


def switch(capability: int, on: bool) -> None:
    (GL.glEnable if on else GL.glDisable)(capability)


class Program:
    def __init__(self, vertex: str, fragment: str, flags: tuple[str, ...]) -> None:
        defines: dict[str, Any] = _CONSTANTS | dict.fromkeys(flags, 1)
        head = "#version 330 core\n" + "".join(f"#define {k} {v}\n" for k, v in defines.items())
        stages = {GL.GL_VERTEX_SHADER: f"{vertex}.vert", GL.GL_FRAGMENT_SHADER: f"{fragment}.frag"}
        sources = {
            kind: (data_dir("shaders") / name).read_text("utf-8") for kind, name in stages.items()
        }
        shaders = [compileShader(head + source, kind) for kind, source in sources.items()]
        self._id = compileProgram(*shaders, validate=False)
        self._uniforms = {}
        for index in range(GL.glGetProgramiv(self._id, GL.GL_ACTIVE_UNIFORMS)):
            name, _, kind = GL.glGetActiveUniform(self._id, index)
            name = bytes(name).decode().partition("[")[0].rstrip("\0")
            self._uniforms[name] = GL.glGetUniformLocation(self._id, name), kind
        self._held: dict[str, object] = {}  # a program keeps its uniforms, and each call is slow

    def use(self, **uniforms: Any) -> None:
        """Uniforms that this variant of the program lacks are passed over."""
        GL.glUseProgram(self._id)
        unit = 0
        for name, value in uniforms.items():
            if name not in self._uniforms:
                continue
            location, kind = self._uniforms[name]
            if kind == GL.GL_SAMPLER_2D:
                GL.glActiveTexture(GL.GL_TEXTURE0 + unit)
                GL.glBindTexture(GL.GL_TEXTURE_2D, value.id)
                if self._changes(name, unit):
                    GL.glUniform1i(location, unit)
                unit += 1
            elif self._changes(name, (floats := np.ascontiguousarray(value, np.float32)).tobytes()):
                length, setter = _SETTERS[kind]
                setter(location, floats.size // length, floats)

    def _changes(self, name: str, value: object) -> bool:
        before, self._held[name] = self._held.get(name), value
        return before != value


class Texture:
    def __init__(
        self,
        pixels: np.ndarray | None,
        size: tuple[int, int] | None = None,
        srgb: bool = False,
        bgra: bool = False,
    ) -> None:
        """From an (H, W) or (H, W, C) array, or as blank RGBA of a (width, height) size.

        An `srgb` texture is sampled in linear light. Drawing and copying convert nothing.
        """
        kind = (1, 4)
        if pixels is not None:
            pixels = np.ascontiguousarray(np.atleast_3d(pixels))
            size, kind = (pixels.shape[1], pixels.shape[0]), (pixels.itemsize, pixels.shape[2])
        assert size is not None
        if max(size) > (most := GL.glGetIntegerv(GL.GL_MAX_TEXTURE_SIZE)):
            raise DisplayError(
                f"An image of {size[0]} x {size[1]} is past this driver's limit of {most} a side. "
                "Choose a smaller size or box."
            )
        internal, layout, channel = _FORMATS[kind]
        internal = GL.GL_SRGB8_ALPHA8 if srgb else internal
        if bgra:  # with no size named, Mesa keeps the bytes in this order
            internal, layout = GL.GL_RGBA, GL.GL_BGRA
        self.id, self._layout = GL.glGenTextures(1), layout
        GL.glBindTexture(GL.GL_TEXTURE_2D, self.id)
        GL.glPixelStorei(GL.GL_UNPACK_ALIGNMENT, 1)
        GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, internal, *size, 0, layout, channel, pixels)
        for name in (GL.GL_TEXTURE_MIN_FILTER, GL.GL_TEXTURE_MAG_FILTER):
            GL.glTexParameteri(GL.GL_TEXTURE_2D, name, GL.GL_LINEAR)
        for name in (GL.GL_TEXTURE_WRAP_S, GL.GL_TEXTURE_WRAP_T):
            GL.glTexParameteri(GL.GL_TEXTURE_2D, name, GL.GL_CLAMP_TO_EDGE)

    def replace(self, pixels: np.ndarray, corner: tuple[int, int] = (0, 0)) -> None:
        """Overwrite a part with (H, W) packed pixels."""
        GL.glBindTexture(GL.GL_TEXTURE_2D, self.id)
        GL_1_1.glTexSubImage2D(
            GL.GL_TEXTURE_2D,
            0,
            *corner,
            *pixels.shape[::-1],
            self._layout,
            GL.GL_UNSIGNED_BYTE,
            address(np.ascontiguousarray(pixels)),
        )

    def delete(self) -> None:
        GL.glDeleteTextures([self.id])


class Geometry:
    """A vertex array, with a buffer per (N, parts) attribute and one for the indices."""

    def __init__(self, *attributes: np.ndarray, indices: np.ndarray | None = None) -> None:
        self._id, self._buffers = GL.glGenVertexArrays(1), list[int]()
        self.bind()
        for location, array in enumerate(attributes):
            self._upload(GL.GL_ARRAY_BUFFER, array)
            kind = GL.GL_BYTE if array.dtype == np.int8 else GL.GL_FLOAT
            GL.glEnableVertexAttribArray(location)
            GL.glVertexAttribPointer(location, array.shape[1], kind, False, 0, None)
        if indices is not None:
            self._upload(GL.GL_ELEMENT_ARRAY_BUFFER, indices)

    def _upload(self, binding: int, array: np.ndarray) -> None:
        self._buffers.append(GL.glGenBuffers(1))
        GL.glBindBuffer(binding, self._buffers[-1])
        GL.glBufferData(binding, array.nbytes, array, GL.GL_STATIC_DRAW)

    def bind(self) -> None:
        GL.glBindVertexArray(self._id)

    def draw_runs(self, starts: np.ndarray, counts: np.ndarray) -> None:
        """Draw runs of indices as triangles, in one call."""
        self.bind()
        offsets = (starts * 4).astype(np.uintp)
        pointers = offsets.ctypes.data_as(ctypes.POINTER(ctypes.c_void_p))
        GL.glMultiDrawElements(
            GL.GL_TRIANGLES, counts.astype(np.int32), GL.GL_UNSIGNED_INT, pointers, len(counts)
        )

    def draw_triangles(self, indices: np.ndarray) -> None:
        """Draw by other indices, which take the place of its own."""
        self.bind()
        GL.glBufferData(GL.GL_ELEMENT_ARRAY_BUFFER, indices.nbytes, indices, GL.GL_STREAM_DRAW)
        GL.glDrawElements(GL.GL_TRIANGLES, len(indices), GL.GL_UNSIGNED_INT, None)

    def delete(self) -> None:
        GL.glDeleteVertexArrays(1, [self._id])
        GL.glDeleteBuffers(len(self._buffers), self._buffers)


class Target:
    """A texture to draw into, and a depth and stencil buffer once that is asked for."""

    def __init__(self, size: tuple[int, int], srgb: bool) -> None:
        self.size, self.srgb, self.texture = size, srgb, Texture(None, size, srgb)
        self.id, self._depth = framebuffer_of(self.texture), None

    def bind(self) -> None:
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self.id)
        GL.glViewport(0, 0, *self.size)

    def bind_with_depth(self) -> None:
        self.bind()
        if self._depth is None:
            self._depth = GL.glGenRenderbuffers(1)
            GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, self._depth)
            GL.glRenderbufferStorage(GL.GL_RENDERBUFFER, GL.GL_DEPTH24_STENCIL8, *self.size)
            GL.glFramebufferRenderbuffer(
                GL.GL_FRAMEBUFFER, GL.GL_DEPTH_STENCIL_ATTACHMENT, GL.GL_RENDERBUFFER, self._depth
            )

    def delete(self) -> None:
        GL.glDeleteFramebuffers(1, [self.id])
        self.texture.delete()
        if self._depth is not None:
            GL.glDeleteRenderbuffers(1, [self._depth])


def framebuffer_of(texture: Texture) -> int:
    """A new framebuffer around a texture, left bound."""
    framebuffer = GL.glGenFramebuffers(1)
    GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
    GL.glFramebufferTexture(GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0, texture.id, 0)
    return int(framebuffer)


class _Deletable(Protocol):
    def delete(self) -> None: ...


Uploaded = TypeVar("Uploaded", bound=_Deletable)


class Store:
    """One context's programs, targets and uploads. An upload lives as long as its source."""

    def __init__(self) -> None:
        self._programs: dict[tuple[Any, ...], Program] = {}
        self._targets: dict[object, Target] = {}
        self._uploads: dict[int, tuple[weakref.ref[Any], Any]] = {}
        self._textures: dict[object, tuple[tuple[int, int], Texture]] = {}
        self._no_vertices = Geometry()

    def program(self, vertex: str, fragment: str | None = None, **flags: bool) -> Program:
        key = vertex, fragment or vertex, tuple(name for name, on in flags.items() if on)
        if key not in self._programs:
            self._programs[key] = Program(*key)
        return self._programs[key]

    def target(self, use: object, size: tuple[int, int], srgb: bool = False) -> Target:
        if use in self._targets and (self._targets[use].size, self._targets[use].srgb) != (
            size,
            srgb,
        ):
            self._targets.pop(use).delete()
        if use not in self._targets:
            self._targets[use] = Target(size, srgb)
        return self._targets[use]

    def texture(self, use: object, size: tuple[int, int], bgra: bool = False) -> Texture:
        """Blank, at least of a size, and to be filled again and again."""
        own, texture = self._textures.get(use, ((0, 0), None))
        if texture is None or own[0] < size[0] or own[1] < size[1]:
            if texture:
                texture.delete()
            texture = Texture(None, size, bgra=bgra)
            self._textures[use] = size, texture
        return texture

    def upload(self, source: Any, make: Callable[[Any], Uploaded]) -> Uploaded:
        if id(source) in self._uploads and self._uploads[id(source)][0]() is not source:
            self._uploads.pop(id(source))[1].delete()
        if id(source) not in self._uploads:
            self._uploads[id(source)] = weakref.ref(source), make(source)
        return self._uploads[id(source)][1]

    def sweep(self) -> None:
        for key in [key for key, (source, _) in self._uploads.items() if source() is None]:
            self._uploads.pop(key)[1].delete()

    def draw_quad(self) -> None:
        self._no_vertices.bind()
        GL.glDrawArrays(GL.GL_TRIANGLE_STRIP, 0, 4)
