"""What each audio file holds, remembered between runs so that an unchanged file costs one `stat`."""

import json
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from speakertree.corpus.atomic import write_text_atomically
from speakertree.corpus.audio import AudioError, file_digest, measure_audio

MEMO_VERSION = 2  # a new one with each change to what a probe finds, or to the kind of digest
_THREADS = 4
_THREADED_BYTES = 1 << 20  # over smaller files, threads only fight for the interpreter


class Probe(NamedTuple):
    frames: int = 0
    rate: int = 0
    digest: str = ""
    fault: str = ""  # why the file can't be used


def probe_files(paths: Iterable[str], memo: Path | None = None) -> dict[str, Probe]:
    remembered = _read_memo(memo) if memo else {}
    probes, stamps, changed = {}, {}, []
    for path in sorted(set(paths)):
        try:
            status = os.stat(path)
        except OSError as error:
            probes[path] = Probe(fault=f"the file is missing ({error.strerror}); check its path")
            continue
        except UnicodeError:
            probes[path] = Probe(fault="its name can't be spelled in this locale; set LANG=C.UTF-8")
            continue
        # ctime catches a replacement that keeps the size and the modification time, as `cp -p` can.
        stamps[path] = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        if path in remembered and remembered[path][0] == stamps[path]:
            probes[path] = remembered[path][1]
        else:
            changed.append(path)

    with ThreadPoolExecutor(_THREADS) as pool:
        large = {path: pool.submit(_probe, path) for path in changed if stamps[path][0] > _THREADED_BYTES}
        probes.update({path: _probe(path) for path in changed if path not in large})
        probes.update({path: probe.result() for path, probe in large.items()})
    if memo and changed:
        files = {path: [stamp, probes[path]] for path, stamp in stamps.items()}
        with suppress(OSError):  # a read-only folder costs only time
            write_text_atomically(memo, json.dumps({"version": MEMO_VERSION, "files": files}))
    return probes


def _probe(path: str) -> Probe:
    try:
        return Probe(*measure_audio(path), file_digest(path))
    except AudioError as error:
        return Probe(fault=error.reason)


def _read_memo(memo: Path) -> dict[str, tuple[list[int], Probe]]:
    with suppress(OSError, ValueError, LookupError, TypeError):  # a missing or damaged memo is made again
        content = json.loads(memo.read_bytes())
        if content["version"] == MEMO_VERSION:
            return {path: (stamp, Probe(*probe)) for path, (stamp, probe) in content["files"].items()}
    return {}
