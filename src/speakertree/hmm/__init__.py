"""Units, state tying, Viterbi search, alignment and training."""
