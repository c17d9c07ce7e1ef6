"""Random draws that follow from what they are for, never from the job or the order of work."""

import hashlib


def seed_for(*parts: object) -> int:
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:8])
