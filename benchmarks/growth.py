"""How time and memory grow with the positions listed. Redraws `docs/growth.svg`."""

import json

import vl_convert

from benchmarks.racing import ROOT, ZERMELO, fact, process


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

    def chart(name):
        axes = {"x": {"field": "positions", "axis": {"format": "~s"}}, "y": {"field": name}}
        encoding = {axis: {**field, "type": "quantitative", "scale": {"type": "log"}} for axis, field in axes.items()}
        return {"mark": {"type": "line", "point": True}, "encoding": encoding, "width": 280, "height": 200}

    spec = {
        "title": "Solving Pig, whole command",
        "data": {"values": rows},
        "hconcat": [chart("seconds"), chart("MiB")],
        "background": "white",
    }
    (ROOT / "docs" / "growth.svg").write_text(vl_convert.vegalite_to_svg(spec))
