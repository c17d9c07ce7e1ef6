"""Any input layout to one manifest; audio, text and lexicon reading."""
