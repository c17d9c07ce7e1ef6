"""Kaldi's standard GMM-HMM recipe. Only Kaldi and OpenFst binaries do the work."""
