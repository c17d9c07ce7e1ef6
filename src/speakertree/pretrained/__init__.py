"""Whisper as a front end and as a rival. `hub` and `encoder` can be imported without the `whisper` extra."""
