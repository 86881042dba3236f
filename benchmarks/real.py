"""The scoreboard: rules written with no thought for zermelo, each as a whole command with the default limits."""

import json
import os
import sys
import tempfile
from fractions import Fraction
from unittest import mock

from benchmarks.racing import ROOT, ZERMELO, fact, finished

sys.path.append(str(ROOT / "tests"))
from real_games import cases


def judged(case, answer):
    """A sampled answer is not right even if it is close; one that rules out the known value is wrong."""
    ends = [answer["value"][case.player]] * 2 if answer["value"] else [None, None] if case.player else answer["bounds"]
    least, most = (end and Fraction(end) for end in ends)
    if not case.allows(least, most):
        return "WRONG"
    if least is None or most is None or most - least > 1e-6:
        return f"not proved; about {answer['estimate']:.4g}"
    return "right" if case.basis != "ours" else "as before"


def main():
    print("| rules | known value | engine | status | seconds | peak MiB | value |\n|---|---|---|---|---|---|---|")
    engines, verdicts = {}, []
    for case in cases(large=True):
        settings = [f"--set={name}={value}" for name, value in case.setting.items()]
        with tempfile.TemporaryDirectory() as empty, mock.patch.dict(os.environ, ZERMELO_CACHE=empty):
            run = finished(ZERMELO, "solve", case.path, *settings, "--value-only", "--json")
        if run.status:
            engine, status, verdict = "", "refused" if run.status == 2 else "CRASHED", ""
        else:
            answer = json.loads(run.output)
            engine, status, verdict = answer["engine"], answer["status"], judged(case, answer)
        value = case.value if len(case.value) < 15 else f"~{float(Fraction(case.value)):.6g}"
        print(f"| {case} | {value} | {engine} | {status} | {run.seconds:.1f} | {run.memory} | {verdict} |", flush=True)
        engines.setdefault(case.name, engine)
        verdicts.append(verdict)

    print()
    fact("files that compile", f"{sum(engine == 'compiled' for engine in engines.values())} of {len(engines)}")
    fact("values proved", f"{verdicts.count('right') + verdicts.count('as before')} of {len(verdicts)}")
    fact("wrong values", verdicts.count("WRONG"), "WRONG" not in verdicts)
