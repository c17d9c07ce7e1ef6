"""Scores, tables, figures and the page."""
