"""The Monado runtime, with a head and two Index controllers that a test moves.

Places and turns are OpenXR's: x right, y up, -z ahead. It runs under `rigs/chroot.py`.
"""

import ctypes
import math
import os
import socket
import subprocess
from contextlib import contextmanager

import pytest
from rigs.chroot import INSIDE
from rigs.desk import Desk, until, x_server

SCREEN = 960, 540  # the compositor's window: the left eye, then the right
HEAD = 0, 1.6, 0
_PORT = 4242
_SWAYING = {"SIMULATED_ENABLE": "1", "SIMULATED_LEFT": "simple", "SIMULATED_RIGHT": "simple"}


def _record(*fields):
    return type("Record", (ctypes.Structure,), {"_fields_": fields})


def _floats(**counts):
    return [(name, ctypes.c_float * n if n > 1 else ctypes.c_float) for name, n in counts.items()]


# The packet of Monado 25's remote driver.
_POSE = _floats(orientation=4, position=3)
_EYE = _record(*_floats(fov=4), *_POSE, ("padding", ctypes.c_uint32))
_HEAD = _record(("eyes", _EYE * 2), *_POSE, ("uses_eyes", ctypes.c_bool))
_SWITCHES = "tracks_fingers active system system_touch a a_touch b b_touch click touch stick_click"
_HAND = _record(
    *_POSE,
    *_floats(velocities=6, curls=5, trigger=1, squeeze=1, force=1, stick=2, pad=3),
    *((name, ctypes.c_bool) for name in _SWITCHES.split()),
    ("rest", ctypes.c_bool * 5),
)
_Packet = _record(("header", ctypes.c_uint64), ("head", _HEAD), ("left", _HAND), ("right", _HAND))


def turn(degrees, axis=(0, 1, 0)):
    half = math.radians(degrees) / 2
    return *(math.sin(half) * part for part in axis), math.cos(half)


class Monado:
    def __init__(self, display, folder, scale):
        self.compositor, self._folder, self._service = Desk(display, folder), folder, None
        self.env = {"XDG_RUNTIME_DIR": str(folder), "XDG_CONFIG_HOME": str(folder)}
        self.compositor.env |= self.env | {
            "XRT_COMPOSITOR_FORCE_XCB": "1",
            "XRT_COMPOSITOR_SCALE_PERCENTAGE": str(scale),
            "XRT_NO_STDIN": "1",
        }

    def start(self, remote=True):
        """If not `remote`, the head sways by itself, and simple controllers are at rest."""
        driver = {"P_OVERRIDE_ACTIVE_CONFIG": "remote"} if remote else _SWAYING
        # As root it would take real-time priority, and starve the rest of the machine.
        command = ["setpriv", "--bounding-set=-sys_nice", "monado-service"]
        with (self._folder / "monado.log").open("a") as log:
            self._service = subprocess.Popen(
                command, env=self.compositor.env | driver, stdout=log, stderr=log
            )
        until((self._folder / "monado_comp_ipc").exists)
        if not remote:
            return
        self._link = until(_connected)
        self._link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # It greets with two packets: the state at rest, and the present one.
        greeting = self._link.recv(2 * ctypes.sizeof(_Packet), socket.MSG_WAITALL)
        self._packet = _Packet.from_buffer_copy(greeting)
        assert list(self._packet.head.position) == pytest.approx(HEAD), "another Monado's packet"

    def stop(self):
        """With no warning to its clients, as in a crash."""
        if self._service:
            self._service.kill()
            self._service.wait()
            self._link.close()
            (self._folder / "monado_comp_ipc").unlink(missing_ok=True)
        self._service = None

    def move(self, **devices):
        """As in `move(head={"position": (0, 1, 0)}, right={"trigger": 1})`, all in one instant."""
        for device, fields in devices.items():
            for name, value in fields.items():
                setattr(getattr(self._packet, device), name, value)
        self._link.sendall(bytes(self._packet))

    def eyes(self):
        screen = self.compositor.screen().astype(int)
        return screen[:, : SCREEN[0] // 2], screen[:, SCREEN[0] // 2 :]


def _connected():
    try:
        return socket.create_connection(("127.0.0.1", _PORT))
    except ConnectionRefusedError:
        return None


@contextmanager
def monado_in(folder, scale=50):
    """At a `scale` of 100 it asks for 960 x 1080 pixels an eye."""
    if not os.environ.get(INSIDE):
        pytest.skip("needs Monado on a private network: run `make test-vr`")
    with x_server("Xvfb", "-screen", "0", "{}x{}x24".format(*SCREEN)) as display:
        monado = Monado(display, folder, scale)
        try:
            monado.start()
            yield monado
        finally:
            monado.stop()
