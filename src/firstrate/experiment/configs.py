"""From a config file, or a preset's name, to a checked experiment."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from firstrate.config.datasets import Dataset
from firstrate.config.sections import Section
from firstrate.config.validation import validate
from firstrate.errors import InputError, suggest
from firstrate.experiment import bundle
from firstrate.experiment.config_schema import Config
from firstrate.experiment.studies import ResolvedStudy, resolve_study
from firstrate.methods.interfaces import own_method
from firstrate.methods.method import Method
from firstrate.methods.naming import check_own_name


class OwnMethods(Mapping[str, Method]):
    """The config's `methods`. A class is imported when it is first needed, and not otherwise."""

    def __init__(self, config: Config, folder: Path) -> None:
        self._settings, self._folder = config.methods, folder
        self._inspected: dict[str, Method] = {}

    def __getitem__(self, name: str) -> Method:
        if name not in self._inspected:
            keys = self._settings[name].model_dump()
            with _under(f"methods.{name}"):
                method = own_method(name, keys["class"], keys["params"], keys["tune"], self._folder)
            self._inspected[name] = method
        return self._inspected[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._settings)

    def __len__(self) -> int:
        return len(self._settings)


def named_in(text: str, own: Mapping[str, Method]) -> dict[str, Method]:
    """Those of the user's methods that a text names. An expander's is followed by its count."""
    words = set(re.findall(r"\w+", text))
    return {
        name: own[name] for name in own if any(re.fullmatch(rf"{name}\d*", word) for word in words)
    }


@dataclass(frozen=True)
class Experiment:
    config: Config
    folder: Path
    """Where the config's relative paths start."""
    own: Mapping[str, Method]
    studies: dict[str, ResolvedStudy]
    file: Path = Path("config.yaml")

    def dataset(self, name: str | None) -> tuple[str, Dataset]:
        """The data set of that name, or the only one."""
        names = list(self.config.datasets)
        if name is None and len(names) != 1:
            raise InputError(f"Say which data set. {suggest('', names)}")
        if name is not None and name not in names:
            raise InputError(f"The config has no data set '{name}'. {suggest(name, names)}")
        return name or names[0], self.config.datasets[name or names[0]]

    def portable(self, section: Section) -> dict[str, Any]:
        """Settings as plain data, with paths relative again, so that a moved folder matches."""
        plain = json.dumps(section.model_dump(), default=self._relative)
        return dict(json.loads(plain))

    def _relative(self, value: Any) -> str:
        inside = isinstance(value, Path) and value.is_relative_to(self.folder)
        return str(value.relative_to(self.folder) if inside else value)


def find_config(name: str) -> Path:
    """The file of that name, or else the preset."""
    presets = bundle.presets()
    if Path(name).is_file():
        return Path(name)
    if name in presets:
        return presets[name]
    if Path(name).suffix:
        raise InputError(f"There is no file {name}. `firstrate init` writes a config.yaml.")
    raise InputError(f"'{name}' is neither a file nor a preset. {suggest(name, presets)}")


class _UniqueKeyLoader(yaml.SafeLoader):
    """PyYAML would keep the last of two equal keys, and silently lose a study or a setting."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(
                    None, None, f"'{key.value}' is set twice", key.start_mark
                )
            seen.add(str(key.value))
        return node


def read_config(file: Path) -> dict[str, Any]:
    try:
        with file.open("rb") as stream:
            data = yaml.load(stream, _UniqueKeyLoader)
    except yaml.YAMLError as error:
        raise InputError(f"{file} is not valid YAML: {error}") from None
    if not isinstance(data, dict):
        raise InputError(f"{file} must hold keys such as `datasets:` and `studies:`.")
    return data


def load_experiment(file: Path, data: Mapping[str, Any] | None = None) -> Experiment:
    """Check a config file, or `data` that Snakemake has made from it and its command line."""
    folder = bundle.folder_of(file)
    data = read_config(file) if data is None else data
    with _under(str(file)):
        return _check(validate(Config, data, folder=folder), folder, file)


def load_for_snakemake(files: Sequence[str | Path], data: Mapping[str, Any]) -> Experiment:
    """`data` is Snakemake's `config`. If it names no data set or study, the default's are used."""
    if {"datasets", "studies"} & data.keys():
        for file in files:
            read_config(Path(file))  # Snakemake's own reader lets a repeated key pass.
        return load_experiment(Path(files[-1] if files else "config"), data)
    default = bundle.presets()["demo"]
    return load_experiment(Path(files[-1]) if files else default, read_config(default) | dict(data))


def _check(config: Config, folder: Path, file: Path) -> Experiment:
    own = OwnMethods(config, folder)
    for name in own:
        with _under("methods"):
            check_own_name(name)
    for section, names in (("datasets", config.datasets), ("studies", config.studies)):
        if len({name.lower() for name in names}) < len(names):
            raise InputError(f"{section}: names become folders, so they must differ beyond case.")
    events = {name: dataset.format == "events" for name, dataset in config.datasets.items()}
    studies = {}
    for name, study in config.studies.items():
        used = named_in(repr([study.methods, study.strategy, study.sweep]), own)
        with _under(f"studies.{name}"):
            studies[name] = resolve_study(name, study, used, events, folder)
    return Experiment(config, folder, own, studies, file)


@contextmanager
def _under(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
