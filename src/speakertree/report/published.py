"""The two papers' figures, as printed."""

TREE_PAPER = "Becerril et al."
TREE_CORPUS = "from another corpus (Alborada-I3A: Spanish isolated words, 232 references, 14 impaired targets)"
IDENTIFICATION = (79.74, 79.31, 81.04, 80.03)  # Table 1: three sets, then their average
# Tables 2 and 3: WER with 1, 2 and 3 adaptation sessions. The base model's is from the text of section 5.
SELECTION_WER = {
    "base": (36.69, 36.69, 36.69),
    "root": (28.20, 28.20, 28.20),
    "node": (27.41, 27.25, 27.50),
    "root+map": (19.36, 16.50, 15.29),
    "node+map": (18.96, 16.50, 14.85),
}

MLLR_PAPER = "Borský and Pollák"
MLLR_CORPUS = "from another corpus (Czech SPEECON: 11 adults, 4 minutes of adaptation speech each)"
# Tables IV and V.
MEAN_WER = {
    "none": 25.67,
    **{"phonetic-1": 19.98, "phonetic-2": 20.32, "phonetic-3": 20.41},
    **{"auto-2": 22.12, "auto-4": 20.32, "auto-8": 20.08, "auto-12": 20.49, "auto-16": 20.56, "auto-32": 20.41},
}
MEAN_WERR = {
    **{"phonetic-1": 20.91, "phonetic-2": 20.14, "phonetic-3": 19.91},
    **{"auto-2": 16.68, "auto-4": 19.72, "auto-8": 20.25, "auto-12": 19.30, "auto-16": 19.49, "auto-32": 19.78},
}
MISPRINT = "The paper prints 22.12 for two classes, but its rows give 21.13."
