"""The one diagonal GMM: scoring, summable statistics and updates."""
