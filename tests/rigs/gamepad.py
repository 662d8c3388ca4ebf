"""An Xbox 360 pad that GLFW really sees, as a Linux event device under umockdev."""

import os
import struct
from pathlib import Path

_NODE = "/dev/input/event0"
_KEY, _AXIS = 1, 3
# The kernel's codes; for an axis, also its least and greatest value.
_BUTTONS = {"a": 304, "b": 305, "x": 307, "y": 308, "lb": 310, "rb": 311, "back": 314, "start": 315}
_BUTTONS |= {"guide": 316, "left-stick-click": 317, "right-stick-click": 318}
_STICK, _TRIGGER, _HAT = (-32768, 32767), (0, 255), (-1, 1)
_AXES = {"left-x": (0, _STICK), "left-y": (1, _STICK), "lt": (2, _TRIGGER), "right-x": (3, _STICK)}
_AXES |= {"right-y": (4, _STICK), "rt": (5, _TRIGGER), "dpad-x": (16, _HAT), "dpad-y": (17, _HAT)}


def command_prefix(folder):
    """What to put before a command so that it sees the pad."""

    def bits(codes, size):
        return sum(1 << code for code in codes).to_bytes(size, "little")

    # Each answer must be exactly as long as GLFW's question.
    answers = {
        "EVIOCGID": struct.pack("4H", 3, 0x045E, 0x028E, 0x0114),
        "EVIOCGNAME(0)": b"Microsoft X-Box 360 pad".ljust(256, b"\0"),
        "EVIOCGBIT(0)": bits([0, _KEY, _AXIS], 4),
        f"EVIOCGBIT({_KEY})": bits(_BUTTONS.values(), 96),
        f"EVIOCGBIT({_AXIS})": bits([code for code, _ in _AXES.values()], 8),
    } | {
        f"EVIOCGABS({code})": struct.pack("6i", 0, *span, 0, 0, 0) for code, span in _AXES.values()
    }
    ioctls, device = folder / "pad.ioctl", folder / "pad.umockdev"
    ioctls.write_text(
        f"@DEV {_NODE}\n" + "".join(f"{k} 0 {v.hex().upper()}\n" for k, v in answers.items())
    )
    device.write_text(
        f"P: /devices/virtual/input/input0/event0\nN: input/event0\nE: DEVNAME={_NODE}\n"
        "E: SUBSYSTEM=input\nA: dev=13:64\n"
    )
    # The node becomes a pipe. Descriptor 9 keeps a writer open, or GLFW would spin at its end.
    as_pipe = f'node=$UMOCKDEV_DIR{_NODE}; rm "$node" && mkfifo "$node" && exec "$@" 9<>"$node"'
    mock = ["umockdev-run", f"--device={device}", f"--ioctl={_NODE}={ioctls}", "--"]
    return [*mock, "sh", "-c", as_pipe, "sh"]


def _node():
    return Path(os.environ["UMOCKDEV_DIR"] + _NODE)


def send(control, share):
    """Press a button or push an axis, from -1 or 0 up to 1."""
    kind, code, value = _KEY, _BUTTONS.get(control), share
    if control in _AXES:
        code, (_, most) = _AXES[control]
        kind, value = _AXIS, share * most
    _node().write_bytes(struct.pack("llHHi", 0, 0, kind, code, round(value)))


def unplug():
    os.link(_node(), _node().with_name("spare"))
    _node().unlink()


def plug_in():
    os.link(_node().with_name("spare"), _node())
    _node().with_name("spare").unlink()
