"""N-gram language models and recognition."""
