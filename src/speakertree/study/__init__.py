"""Folds, and the experiments as plain functions."""
