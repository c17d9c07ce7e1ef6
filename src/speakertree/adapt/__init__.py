"""MAP, MLLR, regression classes and reference voices."""
