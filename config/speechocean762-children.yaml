# The speaker-tree paper on speechocean762 (Zhang et al., 2021; free for any use): an adult model meets children.
name: speechocean762-children
download:
  url: https://www.openslr.org/resources/101/speechocean762.tar.gz
  sha256: 876c34b828c2ebcc35ba2ff1ba5947d50e6b0162fc4a4af91db0942422b3bdd5
  folder: speechocean762
lexicon: "{corpus}/resource/lexicon.txt"  # exactly the train and test words, so results are closed-vocabulary
studies: [identification, selection]
roles:
  train: {part: train, min_age: 18}
  reference: {part: train}
  target: {part: test, max_age: 17}
identification:
  speakers: {first: 232}  # the paper's number
acoustic_model: {system: tri}
