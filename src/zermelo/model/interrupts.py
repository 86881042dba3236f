"""Ctrl-C as a flag that solvers look at, so that they stop with what they know."""

import _thread
import signal
import threading
from typing import Any

PATIENCE = 0.7  # seconds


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
