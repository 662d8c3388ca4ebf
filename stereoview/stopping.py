"""End the command's process promptly and cleanly on Ctrl-C, or when it is told to end.

Python raises `KeyboardInterrupt` only between the main thread's own steps, and a library may
swallow it or turn it into another error. So a thread hears the signal too, and ends the process
itself if that has not unwound in time.
"""

import os
import select
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from stereoview.files import discard_unfinished

_SIGNALS = [one for one in signal.Signals if one.name in ("SIGINT", "SIGTERM", "SIGHUP")]
_SHOW_CURSOR = b"\r\x1b[2K\x1b[?25h"  # on a cleared line, since a progress bar hides it

_patience = 1.0  # seconds


@contextmanager
def stopping_cleanly() -> Iterator[None]:
    """After a signal, exit as shells report it: 130 for Ctrl-C. A second signal does not wait."""
    heard: list[int] = []

    def interrupt(number: int, _: object) -> None:
        heard.append(number)
        sys.unraisablehook = lambda _: None
        if not heard[1:]:
            raise KeyboardInterrupt

    listener, speaker = socket.socketpair()
    speaker.setblocking(False)
    signal.set_wakeup_fd(speaker.detach())
    threading.Thread(target=_watch, args=[listener], daemon=True).start()
    try:
        for number in _SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                signal.signal(number, interrupt)
        yield
    finally:
        if heard:
            with suppress(OSError):
                sys.stdout.flush()
            _end(heard[0])


def allow(seconds: float) -> None:
    """Give longer to a command that has something to save after Ctrl-C."""
    global _patience
    _patience = seconds


def _watch(listener: socket.socket) -> None:
    while (number := listener.recv(1)[0]) not in _SIGNALS:
        pass
    select.select([listener], [], [], _patience)
    _end(number)


def _end(number: int) -> NoReturn:
    """Without waiting for other threads. Child processes end when their input does."""
    discard_unfinished()
    with suppress(OSError):
        if os.isatty(2):
            os.write(2, _SHOW_CURSOR)
    os._exit(128 + number)
