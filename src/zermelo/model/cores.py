"""How many threads this machine is good for."""

import os
import sys

_SPACE_A_THREAD = 512 << 20  # a thread and each linear algebra library reserve much address space that they never touch


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def usual_threads() -> int:
    """One a core, or as many as a cap on address space has room for."""
    if sys.platform == "win32":
        return cores()
    import resource

    cap = resource.getrlimit(resource.RLIMIT_AS)[0]
    return cores() if cap == resource.RLIM_INFINITY else max(1, min(cores(), cap // _SPACE_A_THREAD))
