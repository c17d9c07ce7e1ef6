"""One module for each job that writes under results/<name>. Its `run` lays its files out under `out`."""
