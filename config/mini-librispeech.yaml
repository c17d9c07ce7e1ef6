# The MLLR paper on LibriSpeech's train-clean-5 (Panayotov et al., 2015; CC BY 4.0), with a 72,000-word trigram.
name: mini-librispeech
download:
  url: https://www.openslr.org/resources/31/train-clean-5.tar.gz
  md5: 5df7d4e78065366204ca6845bb08f490
  folder: LibriSpeech
lexicon: cmudict
lm: en-us-72k
studies: [mllr, curve]
roles:
  target: [19, 1970, 4640, 5789, 1867, 2136, 3242, 3664]
acoustic_model: {system: tri}
mllr: {adaptation_seconds: 240, test_seconds: 150}  # as in the paper
curve: {systems: [none, global, map, recommended], seconds: [5, 15, 60]}
