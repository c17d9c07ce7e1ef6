# speechocean762 (Zhang et al., 2021; free for any use): non-native English, half of it by children. Standard split.
name: speechocean762
download:
  url: https://www.openslr.org/resources/101/speechocean762.tar.gz
  sha256: 876c34b828c2ebcc35ba2ff1ba5947d50e6b0162fc4a4af91db0942422b3bdd5
  folder: speechocean762
lexicon: "{corpus}/resource/lexicon.txt"  # exactly the train and test words, so results are closed-vocabulary
studies: [baseline, mllr]
acoustic_model: {system: tri}
