"""A study as one page that needs nothing else. The templates escape everything that they are given."""

import math
from functools import cache
from typing import Any

import jinja2

from ..schema.changes import stretches
from .findings import BASELINE, Findings
from .statistics import HELPS, HURTS

# Okabe and Ito's colours, which colour-blind readers can tell apart. The first is the baseline's.
_COLOURS = ("#555555", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_LEFT, _RIGHT, _TOP, _BOTTOM = 40, 410, 26, 230  # the plot's edges, in a picture 420 wide
_MOST_CLASSES = 20


@cache
def _template(name: str) -> jinja2.Template:
    loader = jinja2.PackageLoader(__package__)
    return jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    ).get_template(name)


def _chart(study: Findings) -> dict[str, Any]:
    scores = {method: [study.score(method, f) for f in study.fractions] for method in study.methods}
    ends = [
        100 * end
        for row in scores.values()
        for s in row
        for end in (s.low, s.mean, s.high)
        if end is not None
    ]
    floor = -100 if any(run.score < 0 for run in study.runs) else 0  # a correlation may be negative
    low, high = max(min(ends), floor), min(max(ends), 100)
    step = next(step for step in (1, 2, 5, 10, 20, 50) if high - low <= 6 * step)
    low = min(math.floor(low / step) * step, 100 - step)
    high = max(math.ceil(high / step) * step, low + step)
    first, span = study.fractions[0], study.fractions[-1] - study.fractions[0]

    def x(fraction: float) -> float:
        return round(_LEFT + 30 + (_RIGHT - _LEFT - 60) * ((fraction - first) / span if span else 0.5), 1)

    def y(score: float | None) -> float | None:
        if score is None:
            return None
        return round(_BOTTOM - (_BOTTOM - _TOP) * (min(max(100 * score, low), high) - low) / (high - low), 1)

    curves = []
    for place, (method, row) in enumerate(scores.items()):
        shift = (place - (len(scores) - 1) / 2) * min(4, 24 / len(scores))  # so that intervals do not overlap
        points = [
            (round(x(f) + shift, 1), y(s.mean), y(s.low), y(s.high))
            for f, s in zip(study.fractions, row, strict=True)
        ]
        dashed = method == BASELINE or place >= len(_COLOURS)
        curves.append(
            {"name": method, "colour": _COLOURS[place % len(_COLOURS)], "dashed": dashed, "points": points}
        )
    ticks: list[tuple[float, str]] = []
    for fraction in reversed(study.fractions):
        if not ticks or ticks[-1][0] - x(fraction) > 32:
            ticks.append((x(fraction), f"{100 * fraction:g}%"))
    levels = [(y(level / 100), level) for level in range(low, high + 1, step)]
    return {"curves": curves, "ticks": ticks, "levels": levels, "edges": (_LEFT, _RIGHT, _BOTTOM)}


def learning_curve(study: Findings) -> str:
    """The report's picture, as an SVG file."""
    return _template("curve.svg").render(study=study, **_chart(study))


def _headline(study: Findings) -> str:
    if not study.overall:
        return "Only the baseline was run."
    if len(study.seeds) == 1:
        return "One seed gives no verdict."
    helping, hurting = ([m for m, found in study.verdicts.items() if found == v] for v in (HELPS, HURTS))
    parts = [f"{name} helps" for name in helping] or ["No method has a clear benefit"]
    return "; ".join(parts + [f"{name} hurts" for name in hurting]) + "."


def page(study: Findings) -> str:
    shown = study.recommended
    if shown in (None, BASELINE):  # then the classes are those of the method that came closest
        shown = max(study.methods[1:], key=lambda method: study.score(method).mean, default=None)
    classes = sorted(study.class_changes(shown).items(), key=lambda item: -abs(item[1])) if shown else []
    return _template("report.html").render(
        study=study,
        baseline=BASELINE,
        headline=_headline(study),
        shown=shown,
        classes=sorted(classes[:_MOST_CLASSES], key=lambda item: -item[1]),
        all_classes=len(classes),
        widest=max([0.05, *(abs(change) for _, change in classes)]),
        pieces=stretches,
        **_chart(study),
    )
