"""What every chart's Vega-Lite is made of."""

from typing import Any

from zermelo.model.numbers import clipped
from zermelo.model.results import distinct
from zermelo.report.blocks import harmless

Spec = dict[str, Any]
GREEN, RED, BLUE = "#2e8b57", "#d1495b", "#2f6db5"
MAX_BARS = MAX_HEAT = 120


def short_names(names: Any) -> list[str]:
    return distinct([harmless(clipped(" ".join(name.split()), 28)) for name in names])


def data(rows: Any) -> Spec:
    return {"values": list(rows)}


def field(name: str, kind: str, title: str | None = None, **more: Any) -> Spec:
    return {"field": name, "type": kind, "title": title, **more}
