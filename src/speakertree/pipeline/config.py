"""The whole config, validated."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import BaseModel, Field, NonNegativeInt, ValidationError, field_validator

from speakertree import settings
from speakertree.corpus.problems import refuse, suggestion
from speakertree.corpus.settings import Download, Reading, Roles, Source
from speakertree.section import Section

Study = Literal["identification", "baseline", "selection", "mllr", "curve"]
STUDIES: tuple[Study, ...] = get_args(Study)
DEMO = Path(__file__).parents[1] / "demo"
RESERVED_NAMES = ("cache", "downloads")


class Config(Section):
    name: str | None = None
    corpus: str | list[str | Source] | None = None
    download: Download | None = None
    lexicon: str | None = None
    lm: str | None = None
    base: str | None = None
    frontend: str = Field(default="mfcc", min_length=1)
    seed: NonNegativeInt = 0
    studies: list[Study] = Field(default=list(STUDIES))
    shards: int | None = Field(default=None, ge=1, le=4096)

    reading: Reading = Reading()
    roles: Roles = Roles()
    vad: settings.Vad = settings.Vad()
    features: settings.Features = settings.Features()
    encoder: settings.Encoder = settings.Encoder()
    speaker_gmms: settings.SpeakerGmms = settings.SpeakerGmms()
    tree: settings.Tree = settings.Tree()
    identification: settings.Identification = settings.Identification()
    acoustic_model: settings.AcousticModel = settings.AcousticModel()
    language_model: settings.LanguageModel = settings.LanguageModel()
    decoding: settings.Decoding = settings.Decoding()
    adaptation: settings.Adaptation = settings.Adaptation()
    selection: settings.Selection = settings.Selection()
    mllr: settings.Mllr = settings.Mllr()
    curve: settings.Curve = settings.Curve()

    @field_validator("studies", mode="before")
    @classmethod
    def _listed(cls, value: Any) -> Any:
        return value.replace(",", " ").split() if isinstance(value, str) else value

    @field_validator("name")
    @classmethod
    def _free(cls, name: str | None) -> str | None:
        if name and not re.fullmatch(r"\w[\w.+-]*", name):
            raise ValueError("it names a folder, so use only letters, digits and _ . + -, with no spaces")
        if name in RESERVED_NAMES:
            raise ValueError(f"results/{name} is the pipeline's own folder; choose another name")
        return name

    @property
    def is_demo(self) -> bool:
        return self.corpus is None and self.download is None

    @property
    def needs_download(self) -> bool:
        return self.corpus is None and self.download is not None

    @property
    def run_name(self) -> str:
        if self.name or not self.corpus:
            return self.name or ("demo" if self.is_demo else "download")
        first = self.corpus if isinstance(self.corpus, str) else self.corpus[0]
        path = Path(first if isinstance(first, str) else first.path).expanduser().resolve()
        name = re.sub(r"[^\w.+-]+", "_", path.name if path.is_dir() else path.stem).lstrip(".+-") or "corpus"
        return f"{name}-corpus" if name in RESERVED_NAMES else name


def _keys_beside(location: tuple[Any, ...]) -> list[str]:
    """The keys that the section holding `location` knows; for a top-level key, every section's too."""
    defaults = {name: field.default for name, field in Config.model_fields.items()}
    sections = {
        name: list(type(value).model_fields) for name, value in defaults.items() if isinstance(value, BaseModel)
    }
    if len(location) == 1:
        return [*defaults, *(f"{name}.{key}" for name, keys in sections.items() for key in keys)]
    return sections.get(location[0], [])


def read_config(given: Mapping[str, Any]) -> Config:
    """An empty value stands for the default."""
    try:
        return Config.model_validate({key: value for key, value in given.items() if value is not None})
    except ValidationError as error:
        problems = []
        for fault in error.errors():
            key = ".".join(map(str, fault["loc"]))
            if fault["type"] == "extra_forbidden":
                hint = suggestion(str(fault["loc"][-1]).lower(), _keys_beside(fault["loc"]))
                problems.append(f"config: unknown key '{key}'.{hint or ' config/README.md lists the keys.'}")
            else:
                problems.append(f"config: {key} is {fault['input']!r}. {fault['msg'].removeprefix('Value error, ')}.")
        refuse(problems)
        raise
