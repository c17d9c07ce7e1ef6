# speechocean762 (Zhang et al., 2021; free for any use) on Whisper's encoder, with an open vocabulary, beside Whisper
# itself. It needs the `whisper` and `english` extras.
name: speechocean762-whisper
download:
  url: https://www.openslr.org/resources/101/speechocean762.tar.gz
  sha256: 876c34b828c2ebcc35ba2ff1ba5947d50e6b0162fc4a4af91db0942422b3bdd5
  folder: speechocean762
frontend: openai/whisper-small
encoder: {language: en}
lexicon: cmudict  # the corpus's own lexicon would give away the test words
lm: en-us-72k
language_model: {interpolate: true}
decoding: {beam: 9}  # on these features a wider one finds nothing more
roles: {target: {part: test, every: 5}}
studies: [baseline, mllr]
