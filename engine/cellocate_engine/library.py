"""The model library: built-in models and the user's own."""

from pathlib import Path

from cellocate_engine import home
from cellocate_engine.errors import CellocateError, explained
from cellocate_engine.files import StrPath
from cellocate_engine.formats.names import file_names
from cellocate_engine.formats.tables import Table
from cellocate_engine.learning.model import ENDING, Model, load_model, save_model
from cellocate_engine.search.profiles import WELL_KNOWN, Profiles, usable_origins
from cellocate_resources import MODELS

ORGANISMS = {
    "gram-negative": "Gram-negative bacterium",
    "gram-positive": "Gram-positive bacterium",
    "archaea": "Archaeon",
    "prokaryote": "Other or unknown prokaryote",
    "eukaryote": "Eukaryote",
}
OFFLINE, DEEP = "-offline", "-deep"
PAPERS = ("apoptosis-pssm", "apoptosis-pssm" + DEEP, "gram-positive-pssm", "gram-negative-pssm")
BUILT_IN = (*ORGANISMS, *(name + OFFLINE for name in ORGANISMS), *PAPERS)


def model_paths() -> dict[str, Path]:
    own = {path.stem: path for path in sorted(home.folder("models").glob(f"*{ENDING}"))}
    return {name: MODELS / f"{name}{ENDING}" for name in BUILT_IN} | own


def find_model(choice: StrPath, profiles: Profiles | None = None) -> Path:
    """By name or path. A built-in model with a twin for deep profiles stands for whichever fits."""
    paths, name = model_paths(), str(choice)
    if profiles and name + DEEP in BUILT_IN:
        origin = profiles.origin()
        at_hand = [origin] if origin else list(usable_origins())
        shallow, deep = (any(map(WELL_KNOWN[kind].is_like, at_hand)) for kind in ("swissprot", "nr"))
        name += DEEP * (deep and not shallow)
    if name in paths:
        return paths[name]
    if not Path(choice).is_file():
        raise CellocateError(f"There is no model or file {name}. The models are: {', '.join(paths)}.")
    return Path(choice).absolute()


def open_model(choice: StrPath) -> Model:
    return load_model(find_model(choice))


def offline_twin(name: str) -> str | None:
    return name + OFFLINE if name in ORGANISMS else None


def add_model(model: Model, name: str) -> Path:
    """Into the library, under a name that replaces no other model."""
    [*_, free] = file_names([*model_paths(), name])
    path = home.folder("models") / f"{free}{ENDING}"
    save_model(model, path)
    return path


def import_model(path: StrPath) -> Path:
    return add_model(load_model(path), Path(path).stem)


def remove_model(name: str) -> None:
    path = model_paths().get(name)
    if not path or path.parent == MODELS:
        raise CellocateError(f"{name} is not one of your own models. Built-in models cannot be removed.")
    with explained(f"remove {path}", "Check that you may change that folder."):
        path.unlink()


def model_table() -> Table:
    rows = []
    for name, path in model_paths().items():
        kind = "built in" if path.parent == MODELS else "your own"
        try:
            model = load_model(path)
            rows.append((name, kind, model.card.scores.accuracy, model.card.validation.meaning, model.needs))
        except CellocateError as error:
            rows.append((name, kind, None, "", str(error)))  # type: ignore[arg-type]
    return Table.from_rows(("name", "kind", "accuracy", "measured", "needs"), rows)
