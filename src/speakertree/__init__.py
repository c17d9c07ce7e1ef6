"""Find out how best to adapt a speech recogniser to a new speaker."""
