"""Where the workflow's own files are, in a clone or in an installed package."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent.parent
SNAKEFILE = ROOT / "Snakefile"
SCRIPTS = ROOT / "scripts"
PRESETS = ROOT / "workflow" / "presets"
PROFILES = ROOT / "workflow" / "profiles"


def presets() -> dict[str, Path]:
    return {"demo": ROOT / "config.yaml"} | {p.stem: p for p in sorted(PRESETS.glob("*.yaml"))}


def folder_of(config_file: Path) -> Path:
    """Where a config's relative paths start: beside it, or here for a preset."""
    folder = config_file.absolute().parent
    return Path.cwd() if folder.resolve() == PRESETS else folder
