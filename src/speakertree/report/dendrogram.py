"""The speaker tree, drawn as a list while that fits a page and as a circle beyond."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from speakertree.report.canvas import GREY, INK, PALETTE, new_axes, shortened
from speakertree.report.run import Row

MAX_LISTED = 40
_MAX_NAMED = 320  # beyond this, names on the circle would overlap
_RADIUS_INCHES = 3.4
_SHADES = ["#e8c547", "#5ec962", "#21918c", "#3b528b", "#440154", "#cc79a7", "#8c6d31", GREY]

Groups = dict[str, list[str]]


@dataclass(frozen=True)
class _Layout:
    place: np.ndarray  # [nodes] along the leaves, 0 to 1
    depth: np.ndarray  # [nodes] 0 at the root, 1 at the leaves
    circular: bool

    def points(self, place: Any, depth: Any) -> np.ndarray:
        place, depth = np.broadcast_arrays(place, depth)
        if not self.circular:
            return np.stack([depth, -place], axis=-1)
        radius, angle = 0.06 + 0.94 * depth, 2 * np.pi * place
        return np.stack([radius * np.sin(angle), radius * np.cos(angle)], axis=-1)

    def branch(self, parent: int, child: int) -> np.ndarray:
        start, end = self.place[parent], self.place[child]
        across = np.linspace(start, end, 2 + int(120 * abs(end - start)) * self.circular)
        return np.vstack([self.points(across, self.depth[parent]), self.points(end, self.depth[child])])


def dendrogram(nodes: list[Row], branches: Groups, dots: Groups, path: list[int], chosen: int | None) -> Axes:
    """`branches` and `dots` each colour the speakers by one attribute. `path` runs from the root."""
    leaves = [node for node in nodes if not node["children"]]
    layout = _lay_out(nodes, len(leaves))
    axes = _canvas(len(leaves), layout.circular)
    branch_colour, dot_colour = _colours(branches, PALETTE), _colours(dots, _SHADES)

    def colour(node: Row) -> str:
        below = {branch_colour.get(speaker, GREY) for speaker in node["speakers"]}
        return below.pop() if len(below) == 1 else GREY

    lines: dict[str, list[np.ndarray]] = {}
    for parent in nodes:
        for child in parent["children"]:
            lines.setdefault(colour(nodes[child]), []).append(layout.branch(parent["node"], child))
    for shade, segments in lines.items():
        # One broken line for each colour keeps the SVG small.
        axes.plot(*np.vstack([[*points, (np.nan, np.nan)] for points in segments]).T, color=shade, linewidth=1)
    spacing = 2 * np.pi * _RADIUS_INCHES * 72 / len(leaves) if layout.circular else 12  # points between leaves
    shades = [dot_colour.get(leaf["speakers"][0], GREY) if dots else colour(leaf) for leaf in leaves]
    x, y = layout.points(layout.place[: len(leaves)], 1.0).T
    axes.scatter(x, y, s=min(6, 0.85 * spacing) ** 2, c=shades, linewidths=0, zorder=3)
    if len(leaves) <= _MAX_NAMED:
        for leaf in leaves:
            _name_leaf(axes, layout, leaf, min(8.5, 0.95 * spacing), bold=leaf["node"] in path)

    key = {label: Line2D([], [], color=shade) for label, shade in zip(branches, PALETTE, strict=False)}
    key |= {label: Line2D([], [], c=shade, marker="o", ls="") for label, shade in zip(dots, _SHADES, strict=False)}
    if chosen is not None:
        steps = [layout.branch(parent, child) for parent, child in pairwise(path)]
        axes.add_collection(LineCollection(steps, colors=INK, linewidths=2.4, zorder=2.5))
        key["target's path"] = Line2D([], [], color=INK, linewidth=2.4)
        star = layout.points(layout.place[chosen], layout.depth[chosen])
        (key["selected node"],) = axes.plot(*star, "*", markersize=14, color="#ffd23f", mec=INK, zorder=4)
    if key:
        axes.figure.legend(list(key.values()), [shortened(label, 22) for label in key], loc="lower center", ncols=4)
    return axes


def _lay_out(nodes: list[Row], leaves: int) -> _Layout:
    """BIC can fall from one merge to the next, so drawing it as height would cross branches."""
    place, waiting, placed = np.zeros(len(nodes)), [len(nodes) - 1], 0
    while waiting:
        node = waiting.pop()
        waiting += nodes[node]["children"][::-1]
        if not nodes[node]["children"]:
            place[node] = (placed + 0.5) / leaves
            placed += 1
    level = np.zeros(len(nodes))
    for merge in nodes[leaves:]:
        level[merge["node"]] = level[merge["children"]].max() + 1
        place[merge["node"]] = place[merge["children"]].mean()
    # Size gives the many small nodes room; level keeps apart the steps by which outliers join a large node.
    size = np.log([len(node["speakers"]) for node in nodes]) / np.log(max(leaves, 2))
    depth = 1 - (size + level / max(level[-1], 1)) / 2
    return _Layout(place, depth, leaves > MAX_LISTED)


def _canvas(leaves: int, circular: bool) -> Axes:
    if circular:
        reach = 1.24  # in radii, with room for names
        side = 2 * reach * _RADIUS_INCHES
        axes = new_axes(side, side + 0.72, left=0, right=0, bottom=0.5)
        axes.set(xlim=(-reach, reach), ylim=(-reach, reach))
    else:
        axes = new_axes(6, 1.1 + 0.165 * leaves, left=0.1, right=0, bottom=0.7)
        axes.set(xlim=(-0.04, 1.35), ylim=(-1, 0))
    axes.set_axis_off()
    return axes


def _colours(groups: Groups, palette: list[str]) -> dict[str, str]:
    return {speaker: colour for members, colour in zip(groups.values(), palette, strict=False) for speaker in members}


def _name_leaf(axes: Axes, layout: _Layout, leaf: Row, size: float, bold: bool) -> None:
    place = layout.place[leaf["node"]]
    upside_down = layout.circular and place > 0.5
    x, y = layout.points(place, 1.025)
    axes.text(
        x,
        y,
        shortened(leaf["speakers"][0], int(90 / size) if layout.circular else 22),
        size=size,
        weight="bold" if bold else "normal",
        rotation=90 - 360 * place + 180 * upside_down if layout.circular else 0,
        rotation_mode="anchor",
        ha="right" if upside_down else "left",
        va="center",
    )
