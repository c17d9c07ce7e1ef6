"""The jobs of a run, their cache keys, and the files that each reads and writes."""
