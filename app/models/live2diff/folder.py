"""A model in a folder, whose optional model.toml may send components elsewhere."""

import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from app import folders
from app.errors import UserError
from app.files import read_text
from app.models.live2diff.spec import PUBLISHED, Component, Spec, place_in

VERSION = 1
NAME = r"\w[\w.-]*"  # so never "..": these become parts of paths
Repo = Annotated[str, StringConstraints(strip_whitespace=True, pattern=rf"^{NAME}/{NAME}$")]
Within = Annotated[str, StringConstraints(strip_whitespace=True, pattern=rf"^({NAME}(/{NAME})*)?$")]


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid")

    folder: Path | None = None
    repo: Repo | None = None
    revision: Within | None = None
    subfolder: Within | None = None
    dtype: Literal["auto", "float16", "bfloat16", "float32"] = "auto"


class Manifest(BaseModel):
    version: int = VERSION
    cache: Annotated[Path, Field(default_factory=folders.models)]


def spec_in(folder: Path) -> Spec:
    if not (file := folder / "model.toml").is_file():
        parts = {name: replace(c, folder=place_in(folder, name)) for name, c in PUBLISHED.items()}
        return Spec(str(folder), parts, folders.models())
    manifest, entries = _read(file)
    parts = {name: _component(folder, name, entries.get(name, Entry())) for name in PUBLISHED}
    return Spec(str(folder), parts, folder / manifest.cache.expanduser())


def _component(folder: Path, name: str, entry: Entry) -> Component:
    """Where the entry says; else in the folder, if it is there; else the published one."""
    component = replace(PUBLISHED[name], dtype=entry.dtype)
    if entry.folder:
        return replace(component, folder=folder / entry.folder.expanduser())
    if entry.repo and entry.repo != component.repo:
        component = replace(component, repo=entry.repo, revision="main", licence="see its page")
    if entry.subfolder is not None:
        component = replace(component, subfolder=entry.subfolder)
    if entry.repo or entry.revision:
        return replace(component, revision=entry.revision or component.revision)
    place = place_in(folder, name)
    is_here = any((place / file).exists() for choices in component.files for file in choices)
    return replace(component, folder=place if is_here else None)


def _read(file: Path) -> tuple[Manifest, dict[str, Entry]]:
    where = ""
    try:
        table = _lower(tomllib.loads(read_text(file)))
        manifest = Manifest.model_validate(table)
        if manifest.version > VERSION:
            raise UserError(f"{file} is from a newer Allaprima. Update to use it.")
        entries = {}
        for name in [name for name in table if name not in Manifest.model_fields]:
            if name not in PUBLISHED:
                raise UserError(f'{file} has "{name}", which is none of {", ".join(PUBLISHED)}.')
            where = f"{name}."
            entries[name] = Entry.model_validate(table[name])
    except ValidationError as error:
        fault = error.errors()[0]
        key = (where + ".".join(map(str, fault["loc"]))).strip(".")
        raise UserError(f'In {file}, "{key}" is wrong: {fault["msg"].lower()}.') from error
    except (OSError, ValueError, RecursionError) as error:
        raise UserError(f"{file} cannot be read: {error}.") from error
    return manifest, entries


def _lower(table: dict[str, Any]) -> dict[str, Any]:
    lowered = {k.lower(): _lower(v) if isinstance(v, dict) else v for k, v in table.items()}
    return lowered | ({"dtype": str(lowered["dtype"]).lower()} if "dtype" in lowered else {})
