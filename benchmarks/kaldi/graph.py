"""A system's decoding graph, HCLG.fst."""

from benchmarks.kaldi.recipe import Recipe


def build_graph(recipe: Recipe, name: str) -> None:
    width, centre = (1, 0) if name == "mono" else (3, 1)
    text = (recipe.options.lm or recipe.options.root / "etc/an4.lm").read_text()
    without_preamble = text[("\n" + text).index("\n\\data\\") :]
    (recipe.work / "lang/lm.arpa").write_text(without_preamble)
    with recipe.timed(f"graph-{name}"):
        recipe.run(
            "arpa2fst --disambig-symbol=#0 --read-symbol-table=lang/words.txt lang/lm.arpa lang/G.fst",
            "fsttablecompose lang/L_tagged.fst lang/G.fst | fstdeterminizestar --use-log=true"
            " | fstminimizeencoded | fstpushspecial | fstcomposecontext"
            f" --context-size={width} --central-position={centre} --read-disambig-syms=lang/tags"
            f" {name}/contexts | fstarcsort --sort_type=ilabel > {name}/CLG.fst",
            f"make-h-transducer --disambig-syms-out={name}/tags --transition-scale=1.0"
            f" {name}/contexts {name}/tree {name}/mdl > {name}/H.fst",
            f"fsttablecompose {name}/H.fst {name}/CLG.fst | fstdeterminizestar --use-log=true"
            f" | fstrmsymbols {name}/tags | fstrmepslocal | fstminimizeencoded"
            f" | add-self-loops --self-loop-scale=0.1 --reorder=true {name}/mdl"
            f" | fstconvert --fst_type=const > {name}/HCLG.fst",
        )
