"""The `speakertree` command. Each subcommand imports what it needs, so that all start quickly."""

import io
import json
import subprocess
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from speakertree.errors import UserError
from speakertree.pipeline.runner import free_memory_rarely, single_threaded_libraries

app = typer.Typer(
    help="Find out how best to adapt a speech recogniser to a new speaker, and take the adapted model home.\n\n"
    "Start with `speakertree run --cores 2`, which runs a demo in the current folder.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
Pattern = Annotated[str | None, typer.Option(help="How file names hold the words, such as '{speaker}/{text}.wav'.")]
Tiers = Annotated[list[str] | None, typer.Option("--tier", help="A TextGrid tier with the speaker's turns.")]


class Format(StrEnum):
    plain = "plain"
    json = "json"
    textgrid = "textgrid"


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def run(context: typer.Context) -> None:
    """Run the workflow in the current folder. Every argument goes to Snakemake.

    The demo: speakertree run --cores 2

    Your own speech: speakertree run --cores 2 --config corpus=my.csv

    A shipped recipe or profile: --configfile config/an4.yaml, --profile workflow/profiles/slurm
    """
    from speakertree.pipeline.sources import workflow_root

    root = workflow_root()

    def located(argument: str) -> str:
        shipped = argument.startswith(("config/", "workflow/")) and not Path(argument).exists()
        return str(root / argument) if shipped and (root / argument).exists() else argument

    command = [sys.executable, "-m", "snakemake", "--snakefile", str(root / "Snakefile"), *map(located, context.args)]
    raise typer.Exit(subprocess.call(command))


@app.command()
def check(
    corpus: Annotated[str, typer.Argument(help="A corpus table or folder.")],
    lexicon: Annotated[str | None, typer.Option(help="A pronunciation lexicon to check against.")] = None,
    lm: Annotated[str | None, typer.Option(help="A language model to check against.")] = None,
    configfile: Annotated[Path | None, typer.Option(help="The config of the run to come.")] = None,
    pattern: Pattern = None,
    tiers: Tiers = None,
) -> None:
    """List every problem of a corpus, with the hours of each speaker and role, and the unknown words."""
    from speakertree.pipeline.checking import check_corpus

    reading = {key: value for key, value in {"pattern": pattern, "tiers": tiers}.items() if value}
    print(check_corpus({"corpus": corpus, "lexicon": lexicon, "lm": lm}, reading, configfile))


@app.command()
def enrol(
    results: Annotated[Path, typer.Argument(help="The folder results/<name> of a finished run.")],
    recordings: Annotated[Path, typer.Argument(help="One speaker's table, folder or audio file.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The model file to write.")],
    method: Annotated[str, typer.Option(help="Any method that the studies compare.")] = "recommended",
    pattern: Pattern = None,
    tiers: Tiers = None,
) -> None:
    """Adapt to a new speaker's recordings, with or without transcripts, and write one self-contained model file."""
    import zipfile

    from speakertree import api
    from speakertree.corpus.settings import Reading

    if output.exists() and not (
        zipfile.is_zipfile(output) and "value.voice.moments.npy" in zipfile.ZipFile(output).namelist()
    ):
        raise UserError(f"{output} exists and is not a speaker's model, so it is left alone. Choose another name.")
    print(f"Adapting to {recordings} ...", file=sys.stderr)
    model = api.enrol(results, recordings, method, Reading(pattern=pattern, tiers=tiers))
    model.save(output)
    about = model.about
    for utterance, reason in about["excluded"].items():
        print(f"Left out {utterance}: {reason}", file=sys.stderr)
    if about["unknown_words"]:
        print(f"Words without a pronunciation were passed over: {', '.join(about['unknown_words'])}", file=sys.stderr)
    print("Speech: {seconds:.1f} seconds in {utterances} utterances, {transcribed} transcribed".format(**about))
    print(f"Path:   {' > '.join(map(str, about['path'])) or 'none'}")
    print(f"Node:   {'none' if about['node'] is None else about['node']}")
    print(f"Method: {about['method']}")
    print(f"Model:  {output}")


@app.command()
def transcribe(
    model: Annotated[Path, typer.Argument(help="A model file from `enrol`, or a folder results/<name>.")],
    audio: Annotated[list[str], typer.Argument(help="Recordings of any length.")],
    words: Annotated[
        Path | None, typer.Option(help="A text file of the words or phrases to listen for, one a line.")
    ] = None,
    style: Annotated[
        Format, typer.Option("--format", help="json prints one object a line, with word times.")
    ] = Format.plain,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for TextGrids.")] = Path("."),
) -> None:
    """Print each recording's path and text, separated by a tab. An unreadable one is reported and passed over."""
    from speakertree import api

    grids = {name: output / f"{Path(name).stem}.TextGrid" for name in audio} if style == Format.textgrid else {}
    for grid in grids.values():
        if grid.exists() or list(grids.values()).count(grid) > 1:
            raise UserError(f"{grid} would be overwritten. Choose another folder with -o, or give distinct file names.")
    transcriber, failed = api.load(model), False
    transcriber = transcriber.with_words(words) if words else transcriber
    for name in audio:
        try:
            transcript = transcriber.transcribe(name)
        except UserError as error:
            print(f"speakertree: {error}", file=sys.stderr)
            failed = True
            continue
        if style == Format.json:
            timed = [{"word": word.text, "start": word.start, "end": word.end} for word in transcript.words]
            print(json.dumps({"audio": name, "text": transcript.text, "words": timed}, ensure_ascii=False), flush=True)
        else:
            print(f"{name}\t{transcript.text}", flush=True)
        if name in grids:
            from speakertree.decode.timings import write_textgrid

            output.mkdir(parents=True, exist_ok=True)
            write_textgrid({"words": transcript.words}, transcript.seconds, grids[name])
    raise typer.Exit(int(failed))


def main() -> None:
    free_memory_rarely()
    if sys.argv[1:2] != ["run"]:
        single_threaded_libraries()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (UserError, OSError) as error:
        sys.exit(f"speakertree: {error}")
