"""The speaker tree, and one target's way down it."""

from speakertree.report.blocks import Block, Figure, Section, Table
from speakertree.report.canvas import to_svg
from speakertree.report.dendrogram import MAX_LISTED, Groups, dendrogram
from speakertree.report.groups import group_speakers
from speakertree.report.run import Row, Run
from speakertree.report.wording import duration, number, plural


def section(run: Run) -> Section | None:
    if not run.facts["has_tree"]:
        return None
    nodes = run.tree_nodes
    speakers = nodes[-1]["speakers"]
    colourings = {name: groups for name in ("gender", "age") if (groups := _groups(run, name, speakers))}
    branches, dots = [*colourings.values(), Groups(), Groups()][:2]
    caption = "The speaker tree. Branch lengths show only the nesting, not distance."
    for part, name in zip(("Branches", "Dots"), colourings, strict=False):
        caption += f" {part} are coloured by {name}."
    blocks: list[Block] = [
        f"The tree joins {plural(len(speakers), 'reference speaker')}, the most alike first, from "
        f"{duration(nodes[-1]['seconds'])} of speech. A new speaker descends it to find a group of similar voices."
    ]
    example = _example(run)
    path, chosen = ([int(node) for node in example["path"].split()], int(example["node"])) if example else ([], None)
    if example and chosen is not None:
        size = plural(len(nodes[chosen]["speakers"]), "speaker")
        caption += f" The black path is that of target “{example['speaker']}” in split {example['split']}, for whom"
        caption += f" “{example['system']}” selected node {chosen} ({size})."
    elif run.facts["rotated"]:
        caption += " No path is shown: the speakers took turns as targets, each time with a tree that left them out."
    svg = to_svg(dendrogram(nodes, branches, dots, path, chosen), run.facts["synthetic"])
    blocks.append(Figure("tree", caption, svg, wide=len(speakers) > MAX_LISTED))
    if example:
        blocks.append(_path_table(example, [nodes[node] for node in path]))
    return Section("tree", "The speaker tree", blocks)


def _groups(run: Run, attribute: str, speakers: list[str]) -> Groups:
    if attribute not in run.attributes:
        return {}
    groups = group_speakers(run.attributes[attribute].reindex(speakers, fill_value=""))
    return {f"{attribute} {label}": members for label, members in groups.items()}


def _example(run: Run) -> Row | None:
    """The first target for whom the paper's rule went below the root, failing which any with a path."""
    if run.facts["rotated"] or not run.ran("selection"):
        return None
    models = run.scores("selection/models")
    root = str(len(run.tree_nodes) - 1)
    return min(
        models[(models["path"] != "") & (models["node"] != "")].to_dict("records"),
        key=lambda row: (row["system"] != "node", row["node"] == root, row["speaker"], row["split"], row["system"]),
        default=None,
    )


def _path_table(example: Row, path: list[Row]) -> Table:
    return Table(
        "tree-path",
        f"The path of “{example['speaker']}”, from the root to a leaf",
        ["Node", "Speakers", "Speech", "Gaussians", "BIC distance"],
        [
            [str(n["node"]), str(len(n["speakers"])), duration(n["seconds"]), str(n["gaussians"]), number(n["bic"])]
            for n in path
        ],
        note="The selected node is in bold.",
        strong=[index for index, node in enumerate(path) if str(node["node"]) == example["node"]],
        folded=True,
    )
