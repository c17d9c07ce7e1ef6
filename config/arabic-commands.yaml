# Arabic Speech Commands (Ghandoura et al., 2021; CC BY 4.0): 30 speakers say 40 words 10 times. No lexicon.
name: arabic-commands
download:
  url: https://github.com/abdulkaderghandoura/arabic-speech-commands-dataset/archive/72f3438212ff6cf8fbe5ae8068361840646429bd.tar.gz
  folder: arabic-speech-commands-dataset-72f3438212ff6cf8fbe5ae8068361840646429bd/dataset
reading:
  pattern: "{text}/{speaker}_NO_{session}.wav"  # repetitions serve as sessions
studies: [baseline, selection, mllr]
roles:
  # Half of the speakers, so that there are enough errors to compare. None was scored to choose a setting.
  target: ["00000001", "00000003", "00000004", "00000007", "00000009", "00000010", "00000013", "00000015",
           "00000016", "00000019", "00000021", "00000022", "00000025", "00000027", "00000028"]
acoustic_model: {system: tri}
