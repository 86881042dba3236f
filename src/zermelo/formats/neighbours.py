"""Lets a rules file import the modules that lie beside it, as they are now."""

import contextlib
import importlib
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import ModuleType

_imported: dict[str, tuple[Path, bytes | None]] = {}  # by rules files: each module's file, and what it held


@contextlib.contextmanager
def beside(folder: Path) -> Iterator[None]:
    """Python would keep a module that has been edited since, or one of the same name from another game's folder."""
    if any(not file.is_relative_to(folder) or _held(file) != held for file, held in _imported.values()):
        for name in _imported:
            sys.modules.pop(name, None)
        _imported.clear()
    importlib.invalidate_caches()

    before, setting = set(sys.modules), sys.dont_write_bytecode
    sys.dont_write_bytecode = True  # cached bytecode survives an edit of the same length within a second
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        sys.dont_write_bytecode = setting
        for name in sys.modules.keys() - before:
            file = Path(getattr(sys.modules[name], "__file__", None) or "")
            # A library in an environment below the folder is not a neighbour, and cannot safely be imported twice.
            if file.suffix == ".py" and file.is_relative_to(folder):
                if Path(file.relative_to(folder).parts[0]).stem == name.partition(".")[0]:
                    _imported[name] = file, _held(file)


@contextlib.contextmanager
def standing_in(modules: Mapping[str, ModuleType]) -> Iterator[None]:
    """An import of one of these names gets that module, unless the name is taken."""
    free = {name: module for name, module in modules.items() if name not in sys.modules}
    sys.modules.update(free)
    try:
        yield
    finally:
        for name in free:
            del sys.modules[name]


def _held(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except OSError:
        return None
