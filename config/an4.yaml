# CMU's AN4 (BSD-style licence): 74 + 10 speakers spell names and numbers. It brings its own lexicon and LM.
name: an4
download:
  url: https://github.com/cmusphinx/an4/archive/b567d132f43304e70a2b2eca6077f22255311812.tar.gz
  folder: an4-b567d132f43304e70a2b2eca6077f22255311812
