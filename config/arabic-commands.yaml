# Arabic Speech Commands (Ghandoura et al., 2021; CC BY 4.0): 30 speakers say 40 words 10 times. No lexicon.
name: arabic-commands
download:
  url: https://github.com/abdulkaderghandoura/arabic-speech-commands-dataset/archive/72f3438212ff6cf8fbe5ae8068361840646429bd.tar.gz
  folder: arabic-speech-commands-dataset-72f3438212ff6cf8fbe5ae8068361840646429bd/dataset
reading:
  pattern: "{text}/{speaker}_NO_{session}.wav"  # repetitions serve as sessions
studies: [baseline, selection, mllr]
roles:
  target: {every: 3}
acoustic_model: {system: tri}
