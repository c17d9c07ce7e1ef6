# A starting point: copy it, edit it, and pass it with --configfile. Empty values mean the defaults.
# README.md in this folder explains every key.

name:  # the folder under results/; by default the corpus's file name
corpus:  # a table or folder, or a list of them with roles; by default the synthetic demo
lexicon:  # without one, the units are letters or whole words
lm:  # an ARPA file, or a .txt list of phrases; by default made from the non-target transcripts
seed: 0
studies: [identification, baseline, selection, mllr, curve]
