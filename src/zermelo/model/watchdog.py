"""One thread that keeps the limits where no solver can: inside a call of the user's code.

It looks at the other threads' stacks fifty times a second, which costs the rules nothing. A call that has gone on too
long gets an exception. Compiled code is told to fault, and the interpreter then repeats the call and names its line.
"""

import ctypes
import functools
import os
import sys
import threading
import time
import weakref
from dataclasses import dataclass
from pathlib import Path
from types import FrameType
from typing import Protocol

from zermelo.model import interrupts
from zermelo.model.collector import collector_paused
from zermelo.model.gauge import Gauge
from zermelo.model.libraries import PACKAGE, is_users_file

_TICK = 0.02  # seconds, as are the rest
_LONGEST_TICK = 0.25  # a process that was suspended, or a machine that slept, is not the rules' fault
_FIRST_READING = 0.05  # of the memory, which a shorter run need not load a library for
_LEAST_FOR_A_RULE, _LEAST_FOR_OTHER_CODE, _LEAST_FOR_ALL = 1.0, 5.0, 2.0
_A_MOMENT = 0.25


class Stuck(BaseException):
    """Raised inside code that does not return. As with Ctrl-C, `except Exception` in that code lets it by."""


class OutOfTime(Stuck):
    def __str__(self) -> str:
        return "time ran out before it returned. If it is only slow, raise --seconds; 0 lifts the limit"


class OutOfMemory(Stuck):
    def __str__(self) -> str:
        return "the memory limit was reached before it returned. If it needs so much, raise --memory"


class Abandoned(KeyboardInterrupt):
    """Ctrl-C, in a call that does not return. Its text says where, once that is known."""


class Alarm(Protocol):
    def ring(self) -> None:
        """Hurry the loops of the compiled rules that a thread is running."""


@dataclass(eq=False)
class Watch:
    """A thread's limits, from `begin` to `end`."""

    seconds: float  # 0: no clock
    memory: int
    everywhere: bool = False  # whether to stop our own code too, where it leaves nothing half done
    age: float = 0.0
    has_fired: bool = False

    def patience(self, for_a_rule: bool) -> float:
        """How long one call may last. Once it has been stopped, it is made again only to find the moves to it."""
        if self.has_fired or _state.since_ctrl_c is not None:
            return _A_MOMENT
        if not self.seconds:
            return float("inf")
        if not for_a_rule:
            return max(self.seconds, _LEAST_FOR_OTHER_CODE)
        return max(self.seconds / 10 if self.age >= self.seconds else self.seconds, _LEAST_FOR_A_RULE)


@dataclass
class _Call:
    frame: FrameType
    memory_before: int
    lasted: float = 0.0


class _State:
    def __init__(self) -> None:
        self.watches: dict[int, list[Watch]] = {}  # by thread, the innermost last
        self.lock, self.is_running = threading.Lock(), False
        self.gauge = Gauge()
        self.since_ctrl_c: float | None = None


_state = _State()
alarms: weakref.WeakValueDictionary[int, Alarm] = weakref.WeakValueDictionary()  # by thread
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _State.__init__(_state))


def begin(watch: Watch) -> None:
    with _state.lock:
        own = _state.watches.setdefault(threading.get_ident(), [])
        own.append(watch)
        if not _state.is_running:
            threading.Thread(target=_patrol, name="zermelo watchdog", daemon=True).start()
            _state.is_running = True
    if len(own) == 1:
        interrupts.start_overhearing()


def end() -> None:
    with _state.lock:
        own = _state.watches.pop(threading.get_ident(), [])[:-1]
        if own:
            _state.watches[threading.get_ident()] = own
        elif not _state.watches:
            _state.gauge, _state.since_ctrl_c = Gauge(), None
    if not own:
        interrupts.stop_overhearing()


def gauge() -> Gauge:
    return _state.gauge


def heed_ctrl_c() -> None:
    """For long work that has no limits to look at, and may be begun after Ctrl-C to make something of a result."""
    if (_state.since_ctrl_c or 0) > interrupts.PATIENCE:
        raise KeyboardInterrupt


def _patrol() -> None:
    calls, last = dict[int, _Call](), time.monotonic()
    while True:
        time.sleep(_TICK)
        with _state.lock:
            watches = {thread: list(own) for thread, own in _state.watches.items()}
            if not watches:
                _state.is_running = False
                return
        before, last = last, time.monotonic()
        passed = min(last - before, _LONGEST_TICK)
        _take_readings(watches, passed)
        with collector_paused():  # Python 3.11 can hang or crash if it collects while it hands out a thread's frames
            calls = _look_at_threads({thread: own[-1] for thread, own in watches.items()}, calls, passed)


def _take_readings(watches: dict[int, list[Watch]], passed: float) -> None:
    for own in watches.values():
        for watch in own:
            watch.age += passed
    if any(own[0].age >= _FIRST_READING for own in watches.values()):
        _state.gauge.read(sum(own[0].memory for own in watches.values()))
    if _state.since_ctrl_c is not None:
        _state.since_ctrl_c += passed
    elif interrupts.overheard():
        _state.since_ctrl_c = 0.0


def _look_at_threads(watches: dict[int, Watch], earlier: dict[int, _Call], passed: float) -> dict[int, _Call]:
    """A thread with no watch of its own is a helper, and goes by the latest."""
    calls, latest = dict[int, _Call](), list(watches.values())[-1]
    for thread, top in sys._current_frames().items():
        watch, users = watches.get(thread, latest), _users_call(top)
        if watch.everywhere and thread in watches and not users:
            _judge_all_work(thread, top, watch)
        if users is None and (thread not in alarms or not _is_ours(top.f_code.co_filename)):
            continue
        call = earlier.get(thread)
        if call is None or call.frame is not (users or top):
            calls[thread] = _Call(users or top, _state.gauge.taken)
            continue
        calls[thread], call.lasted = call, call.lasted + passed
        if users:
            _judge_a_call(thread, top, call, watch)
        elif call.lasted >= watch.patience(for_a_rule=True) and (alarm := alarms.get(thread)):
            alarm.ring()
    return calls


def _judge_a_call(thread: int, top: FrameType, call: _Call, watch: Watch) -> None:
    if _is_ours(top.f_code.co_filename):
        return
    is_a_rule = call.frame.f_back is not None and _is_the_model(call.frame.f_back.f_code.co_filename)
    too_much = watch.memory // (8 if watch.has_fired else 2)
    if _state.gauge.is_over and _state.gauge.taken - call.memory_before > too_much:
        _raise_in(thread, OutOfMemory, watch)
    elif call.lasted >= watch.patience(is_a_rule):
        _raise_in(thread, OutOfTime if _state.since_ctrl_c is None else Abandoned, watch)


def _judge_all_work(thread: int, top: FrameType, watch: Watch) -> None:
    if top.f_code.co_filename == __file__ or _is_importing(top):
        watch.age = max(0.0, watch.age - _TICK)
    elif _state.gauge.is_over:
        _raise_in(thread, OutOfMemory, watch)
    elif watch.seconds and watch.age >= max(watch.seconds, _LEAST_FOR_ALL):
        _raise_in(thread, OutOfTime, watch)


def _raise_in(thread: int, error: type[BaseException], watch: Watch) -> None:
    watch.has_fired = True
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(error))


def _users_call(top: FrameType) -> FrameType | None:
    """The innermost frame of the user's that we called. Rules may be installed, as a library is."""
    frame = top
    while (caller := frame.f_back) is not None:
        file, callers = frame.f_code.co_filename, caller.f_code.co_filename
        if _is_ours(callers) and is_users_file(file) and (_is_the_model(callers) or "-packages" not in file):
            return frame
        frame = caller
    return None


def _is_importing(top: FrameType) -> bool:
    frame: FrameType | None = top
    while frame is not None and frame.f_code.co_name != "_find_and_load":
        frame = frame.f_back
    return frame is not None


@functools.lru_cache(maxsize=1024)
def _is_ours(file: str) -> bool:
    return Path(file).is_relative_to(PACKAGE) and not is_users_file(file)


@functools.lru_cache(maxsize=1024)
def _is_the_model(file: str) -> bool:
    return Path(file).parent == PACKAGE / "model"
