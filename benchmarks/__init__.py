"""speakertree and its peers, timed side by side. `python -m benchmarks --help` lists the cases."""
