#!/usr/bin/env python3
"""Charts Keyfold's speed-up over the fastest peer, from keyfold-bench-spgemm's JSON."""

import argparse
import json
import statistics
from collections import defaultdict
from pathlib import Path

import matplotlib.pyplot as plt

PHASES = {"first": "first product", "reuse": "reuse"}


def speedups(report, phase):
    """For each input, the fastest peer's time over Keyfold's."""
    times = defaultdict(dict)
    for run in report["benchmarks"]:
        subject, _, method = run["run_name"].split("/iterations")[0].rpartition("/")
        library, _, run_phase = method.partition(":")
        if run_phase == phase and library != "example" and not run.get("error_occurred"):
            times[subject][library] = run["real_time"]
    return {
        subject: min(time for library, time in row.items() if library != "keyfold") / row["keyfold"]
        for subject, row in times.items()
        if "keyfold" in row and len(row) > 1
    }


def draw(axes, report, title):
    ratios = {phase: found for phase in PHASES if (found := speedups(report, phase))}
    subjects = list(dict.fromkeys(subject for found in ratios.values() for subject in found))
    for i, (phase, found) in enumerate(ratios.items()):
        places = [subjects.index(subject) + 0.4 * i - 0.2 for subject in found]
        mean = statistics.geometric_mean(found.values())
        axes.barh(places, list(found.values()), 0.4, label=f"{PHASES[phase]}: {mean:.2f}×")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_yticks(range(len(subjects)), subjects, parse_math=False)
    axes.set_ylim(len(subjects) + 2, -1)  # with room for the legend
    axes.set_title(title, parse_math=False)
    axes.set_xlabel("speed-up over the fastest peer")
    axes.legend(title="geometric mean", loc="lower right", ncols=2)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="+", type=Path, help="a panel each, titled by its name")
    parser.add_argument("-o", "--output", required=True, help="an SVG, PNG or PDF file")
    arguments = parser.parse_args()

    plt.rcParams["svg.fonttype"] = "none"
    count = len(arguments.reports)
    figure, panels = plt.subplots(
        1, count, figsize=(5.5 * count, 6), squeeze=False, layout="constrained"
    )
    for axes, path in zip(panels[0], arguments.reports):
        draw(axes, json.loads(path.read_text()), path.stem)
    figure.savefig(arguments.output)


if __name__ == "__main__":
    main()
