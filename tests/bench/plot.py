"""Draws the plots of docs/performance.md from the file that `./dev bench --json` wrote."""

import argparse
import json
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

COLOURS = ["#9ecae1", "#4f9bcb", "#1f63a8", "#0b2f5e"]


def ladder(findings: dict[str, Any]) -> Figure:
    climbs = [each for each in findings["comparisons"] if each["work"].startswith("ladder:")]
    figure = Figure(figsize=(9, 2.6), layout="constrained")
    for axes, climb in zip(figure.subplots(1, len(climbs), sharex=True, sharey=True), climbs):
        times = [rung["median"] for rung in climb["contenders"]]
        bars = axes.barh([rung["name"] for rung in climb["contenders"]], times, color=COLOURS[2])
        axes.bar_label(bars, [f"{time:.3g}" for time in times], padding=3)
        axes.set(title=climb["work"].removeprefix("ladder: "), xlabel="ms per tick", xscale="log")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.margins(x=0.15)
    figure.axes[0].invert_yaxis()
    return figure


def scaling(findings: dict[str, Any]) -> Figure:
    series = next(each for each in findings["series"] if each["title"].startswith("scaling:"))
    rows = [dict(zip(series["columns"], row)) for row in series["rows"]]
    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    for clients, colour in zip(sorted({row["clients"] for row in rows}), COLOURS):
        own = [row for row in rows if row["clients"] == clients]
        axes.plot([row["entities"] for row in own], [row["ms per tick"] for row in own],
                  marker="o", color=colour, label=f"{clients:.0f} clients")
    axes.axhline(1000 / 60, color="#b03030", linestyle="--", linewidth=1, label="a tick at 60 Hz")
    axes.set(xlabel="entities", ylabel="ms per tick", xlim=(0, None), ylim=(0, None))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.legend(frameon=False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("findings", type=Path)
    parser.add_argument("folder", type=Path, help="where ladder.png and scaling.png go")
    arguments = parser.parse_args()
    findings = json.loads(arguments.findings.read_text())
    matplotlib.rcParams.update({"axes.spines.top": False, "axes.spines.right": False})
    for draw in (ladder, scaling):
        draw(findings).savefig(arguments.folder / f"{draw.__name__}.png", dpi=110)


if __name__ == "__main__":
    main()
