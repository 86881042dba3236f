"""How time and memory grow with the positions listed. Redraws `docs/growth.svg`."""

import json

from matplotlib.ticker import EngFormatter, LogLocator

from benchmarks.racing import ROOT, ZERMELO, fact, process
from zermelo.report.canvas import Panel, svg_of
from zermelo.report.chart_parts import BLUE


def main():
    rows = []
    process(ZERMELO, "solve", "pig", "--set", "goal=20")
    for goal in (40, 60, 81, 120, 173):
        seconds, memory, output = process(ZERMELO, "solve", "pig", "--set", f"goal={goal}", "--json", repeats=2)
        answer = json.loads(output)
        assert answer["status"] == "bounded"
        rows.append({"positions": answer["nodes"], "seconds": seconds, "MiB": memory})
        fact(f"Pig to {goal}", f"{answer['nodes']:,} positions, {seconds:.1f} s, {memory} MiB")
    million, ten = rows[2], rows[4]
    fact("10^7 positions fit in 2 GiB", f"{ten['MiB']} MiB", ten["MiB"] <= 2048)
    ratios = {name: ten[name] / million[name] for name in million}
    fact(
        "from 10^6 to 10^7",
        ", ".join(f"{name} x{ratio:.1f}" for name, ratio in ratios.items()),
        max(ratios.values()) < 1.5 * ratios["positions"],
    )

    def panel(name):
        def draw(axes):
            axes.loglog([row["positions"] for row in rows], [row[name] for row in rows], "o-", color=BLUE)
            for axis in (axes.xaxis, axes.yaxis):
                axis.set_major_locator(LogLocator(subs=(1, 3)))
                axis.set_major_formatter(EngFormatter(sep="") if axis is axes.xaxis else "{x:g}")
            axes.minorticks_off()
            axes.set(xlabel="positions", ylabel=name)
            axes.grid()

        return Panel(f"Solving Pig, whole command: {name}", draw, 280, 200)

    (ROOT / "docs" / "growth.svg").write_text(svg_of([[panel("seconds"), panel("MiB")]]))
