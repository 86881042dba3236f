"""Ctrl-C as a flag that solvers look at, so that they stop with what they know."""

import _thread
import atexit
import contextlib
import functools
import os
import signal
import socket
import threading
from typing import Any

PATIENCE = 0.45  # seconds
_overhearing: list[socket.socket] = []


class CtrlC:
    """As a context, the first Ctrl-C sets `pressed`.

    A second one raises `KeyboardInterrupt` as usual, and so does a first that nobody heeds, as in a rule that spins.
    A program's own handler is left alone.
    """

    def __init__(self) -> None:
        self.pressed = False
        self._depth, self._listening = 0, False
        self._reminder: threading.Timer | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return CtrlC, ()

    def __enter__(self) -> None:
        if threading.current_thread() is not threading.main_thread():
            return
        self._depth += 1
        if self._depth == 1 and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, self._press)
            self._listening = True

    def __exit__(self, *_: object) -> None:
        if threading.current_thread() is not threading.main_thread():
            return
        self._depth -= 1
        if self._depth == 0:
            if self._listening:
                signal.signal(signal.SIGINT, signal.default_int_handler)
            self.heed()
            self.pressed = self._listening = False

    def heed(self) -> None:
        if self._reminder:
            self._reminder.cancel()

    def _press(self, *_: object) -> None:
        if self.pressed:
            raise KeyboardInterrupt
        self.pressed = True
        self._reminder = threading.Timer(PATIENCE, _thread.interrupt_main)
        self._reminder.start()


@functools.cache
def _line(process: int) -> tuple[socket.socket, socket.socket]:
    """Two sockets that are joined to each other alone. A forked process gets its own."""
    ends = socket.socketpair()
    for end in ends:
        end.setblocking(False)
        atexit.register(end.close)
    return ends


def start_overhearing() -> None:
    """A handler waits while the main thread runs machine code, but Python tells a socket of a signal at once."""
    if threading.current_thread() is not threading.main_thread():
        return
    reader, writer = _line(os.getpid())
    if (taken := signal.set_wakeup_fd(writer.fileno(), warn_on_full_buffer=False)) != -1:
        signal.set_wakeup_fd(taken)  # an event loop has it
        return
    _signals_in(reader)
    _overhearing[:] = [reader]


def stop_overhearing() -> None:
    if _overhearing and threading.current_thread() is threading.main_thread():
        signal.set_wakeup_fd(-1)
        _overhearing.clear()


def overheard() -> bool:
    """Whether Ctrl-C has been pressed. A program's own handler may mean something else by it."""
    is_pressed = any(signal.SIGINT in _signals_in(reader) for reader in list(_overhearing))
    handler = signal.getsignal(signal.SIGINT)
    return is_pressed and (handler is signal.default_int_handler or type(getattr(handler, "__self__", None)) is CtrlC)


def _signals_in(reader: socket.socket) -> bytes:
    with contextlib.suppress(OSError):
        return reader.recv(4096)
    return b""
