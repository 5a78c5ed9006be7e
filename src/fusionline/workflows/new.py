"""`new`: start a study from a template."""

from importlib.resources import files
from pathlib import Path

from fusionline.core.errors import InputError, did_you_mean
from fusionline.core.files import PathLike, write_text

PACKAGES = ("fusionline.domains.welding", "fusionline.study")


def new(template: str, folder: PathLike) -> Path:
    """Write a commented `study.toml` and its examples, or example records, and return that path. Edits are kept."""
    templates = {each.name: each for package in PACKAGES for each in (files(package) / "templates").iterdir()}
    if template not in templates:
        raise InputError(f"there is no template '{template}'. {did_you_mean(template, sorted(templates))}")
    texts = {
        Path(folder) / each.name: each.read_text("utf-8") for each in templates[template].iterdir() if each.is_file()
    }
    for path, text in texts.items():
        if path.exists() and path.read_text(encoding="utf-8", errors="replace") != text:
            raise InputError(f"{path} already exists. Choose another folder, or delete it first.")
    for path, text in texts.items():
        write_text(path, text)
    return min(texts, key=lambda path: (path.name != "study.toml", path.suffix))
