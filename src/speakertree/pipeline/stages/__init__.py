"""One module for each kind of cached job. Its `run` fills the folder `out`."""
