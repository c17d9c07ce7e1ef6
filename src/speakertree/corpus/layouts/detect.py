"""Telling which layout a path has, and reading it."""

import os
import re
from pathlib import Path

from speakertree.corpus.layouts.files import TABLE_SUFFIXES, is_audio, walk_files
from speakertree.corpus.layouts.folders import read_by_pattern, read_speaker_folders
from speakertree.corpus.layouts.kaldi import find_data_dirs, read_kaldi
from speakertree.corpus.layouts.librispeech import TRANSCRIPT_SUFFIX, read_librispeech
from speakertree.corpus.layouts.listing import Listing
from speakertree.corpus.layouts.sidecars import Sidecars
from speakertree.corpus.layouts.sphinx import find_file_lists, read_sphinx
from speakertree.corpus.layouts.table import read_corpus_table, read_speaker_table
from speakertree.corpus.problems import refuse
from speakertree.corpus.settings import Reading, Source
from speakertree.errors import UserError


def list_source(source: Source, reading: Reading, speaker: str | None = None) -> Listing:
    """Read any layout. `speaker` says that it is all one person's speech, and names them if the files don't."""
    listing = Listing()
    path = Path(os.path.abspath(os.path.expanduser(source.path)))
    tiers = source.tiers or reading.tiers
    with listing.noting_problems():
        if not source.path or not os.path.exists(path):
            raise UserError(f"'{source.path}': there is no such file or folder. Check the path (from {Path.cwd()}).")
        if path.is_file() and is_audio(path.name):
            sidecars = Sidecars(map(str, path.parent.iterdir()), tiers)
            read_speaker_folders(path.parent, [path.name], sidecars, listing, speaker)
        elif path.is_file() and path.suffix.lower() in (".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".7z"):
            raise UserError(f"{path} is an archive. Unpack it, and give the path of the folder.")
        elif not path.is_dir():
            read_corpus_table(path, listing, speaker)
        elif data_dirs := find_data_dirs(path):
            read_kaldi(data_dirs, listing)
        elif find_file_lists(path):
            read_sphinx(path, listing)
        else:
            _read_folder(path, source.pattern or reading.pattern, tiers, listing, speaker)
    if not (listing.entries or listing.excluded or listing.problems):
        listing.problems.append(f"{path}: no recordings are listed. Add a line for each.")
    for entry in listing.entries:
        entry.role = source.role or entry.role
    return listing


def _read_folder(
    root: Path, pattern: str | None, tiers: list[str] | None, listing: Listing, speaker: str | None
) -> None:
    files = walk_files(root)
    recordings = [name for name in files if is_audio(name)]
    # Python stands lone surrogates in for the bytes of a name that it can't decode.
    refuse(
        f"{root}/{name!a}: this name is not UTF-8. Rename the file, or set LANG=C.UTF-8."
        for name in recordings
        if re.search("[\\udc80-\\udcff]", name)
    )
    sidecars = Sidecars((f"{root}/{name}" for name in files), tiers)
    tables = [root / name for name in files if "/" not in name and name.lower().endswith(TABLE_SUFFIXES)]
    speaker_tables = [table for table in tables if table.stem.lower() == "speakers"]
    corpus_tables = [table for table in tables if table not in speaker_tables]

    if chapters := [root / name for name in files if name.endswith(TRANSCRIPT_SUFFIX)]:
        read_librispeech(chapters, listing)
    elif pattern and recordings:
        read_by_pattern(root, recordings, sidecars, listing, speaker, pattern)
    elif corpus_tables and not any(sidecars.find(f"{root}/{name}") for name in recordings):
        if len(corpus_tables) > 1:
            names = ", ".join(table.name for table in corpus_tables)
            raise UserError(
                f"{root} holds several tables: {names}. Give the path of the one that lists the recordings."
            )
        read_corpus_table(corpus_tables[0], listing, speaker)
    elif recordings:
        read_speaker_folders(root, recordings, sidecars, listing, speaker)
        listing.notes += (f"{table} was not read. If it lists the corpus, give its path." for table in corpus_tables)
    else:
        raise UserError(
            f"{root}: no recordings were found. Give a corpus table, or a folder with one folder per speaker."
        )
    for table in speaker_tables:
        read_speaker_table(table, listing)
