"""Audio to features: MFCC, deltas, normalisation and voice activity."""
