"""From LLVM text to a loaded function, by way of a cache on disk.

A cache entry is named by a hash of the text itself and of the processor, so it cannot be stale.
"""

import ctypes
import enum
import functools
import hashlib
import threading
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from zermelo.compiler.backend.cache import cache_folder, read_entry, write_entry
from zermelo.model.waiting import aside

MAX_ENTRIES = 2000
_lock = threading.Lock()


@functools.cache
def _processor() -> tuple[str, str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def _target(level: int = 2) -> Any:
    triple, cpu, features = _processor()
    return llvm.Target.from_triple(triple).create_target_machine(cpu=cpu, features=features, opt=level, jit=True)


class Effort(enum.Enum):
    QUICK = "neither optimised nor cached, for code that runs a few times"
    RULES = "not vectorised, since the rules' loops are too short to gain"
    NUMERIC = "vectorised"


def _path(text: str, effort: Effort) -> Path:
    name = hashlib.sha256(repr((llvmlite.__version__, _processor(), effort.name, text)).encode()).hexdigest()
    return cache_folder() / f"{name}.o"


def is_built(text: str, effort: Effort) -> bool:
    return read_entry(_path(text, effort)) is not None


@functools.lru_cache(maxsize=256)
def loaded(text: str, effort: Effort, data: tuple[tuple[bytes, str], ...] = ()) -> tuple[Any, int]:
    """The address of `kernel`, and the object that keeps its code and its named `data` in memory."""
    with _lock:
        machine_code = _compile(text, effort) if effort is Effort.QUICK else _cached(text, effort)
        for table, name in data:
            llvm.add_symbol(name, ctypes.cast(table, ctypes.c_void_p).value)  # type: ignore[arg-type]
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target())
        engine.add_object_file(llvm.ObjectFileRef.from_data(machine_code))
        engine.finalize_object()
        return (engine, data), engine.get_function_address("kernel")


def _cached(text: str, effort: Effort) -> bytes:
    path = _path(text, effort)
    machine_code = read_entry(path)
    if machine_code is None:
        machine_code = aside(_compile, text, effort)
        write_entry(path, machine_code, MAX_ENTRIES)
    return machine_code


def _compile(text: str, effort: Effort) -> bytes:
    level = 0 if effort is Effort.QUICK else 2
    target = _target(level)
    module = llvm.parse_assembly(text)
    module.triple, module.data_layout = target.triple, str(target.target_data)
    module.verify()
    if level or "presplitcoroutine" in text:  # only the passes can split a coroutine
        options = llvm.create_pipeline_tuning_options(speed_level=level)
        options.loop_vectorization = options.loop_interleaving = effort is Effort.NUMERIC
        builder = llvm.create_pass_builder(target, options)
        builder.getModulePassManager().run(module, builder)
    return bytes(target.emit_object(module))
