"""A fitted method with its card, and the file that holds it."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from cellocate_engine.features.weights import BACKBONES
from cellocate_engine.files import StrPath, size_text
from cellocate_engine.formats import archive
from cellocate_engine.formats.archive import require
from cellocate_engine.learning.folds import Validation
from cellocate_engine.learning.frozen import Predictor
from cellocate_engine.learning.methods import Method
from cellocate_engine.learning.metrics import Scores
from cellocate_engine.search.profiles import Origin

ENDING = ".cellocate"


class Card(msgspec.Struct, frozen=True):
    data: str
    class_sizes: dict[str, int]
    proteins: int
    families: int
    validation: Validation
    scores: Scores
    settings: dict[str, float]
    remark: str = ""  # how to read the scores, where the method was picked among several
    description: str = ""
    credit: str = ""


class Model(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    classes: tuple[str, ...]
    method: Method
    origin: Origin | None  # of its training profiles
    revision: str  # of its language model
    predictor: Predictor
    card: Card

    def __post_init__(self) -> None:
        require(
            len(set(self.classes)) == len(self.classes) and all(self.classes),
            "class names repeat or are empty",
        )
        require(self.method.needs_profiles == (self.origin is not None), "the profiles' source does not fit")
        require(self.revision == revision(self.method), "the language model's revision is unknown")
        self.predictor.check(sum(len(block.names()) for block in self.method.blocks), len(self.classes))

    @property
    def needs(self) -> str:
        needs = [f"profiles from {self.origin} or a database of like size"] if self.origin else []
        if self.origin and not self.origin.residues:
            needs = ["PSSM files made like its training files"]
        if self.method.needs_weights:
            download = size_text(BACKBONES[self.method.size].download_bytes)
            needs.append(f"ESM-2 {self.method.size} ({download}, downloaded once)")
        return " and ".join(needs) or "nothing: no download, no database"

    def facts(self) -> dict[str, str]:
        """The card, as text."""
        card, scores = self.card, self.card.scores
        tuned = ", ".join(f"{name} {value:g}" for name, value in card.settings.items())
        mcc = "n/a" if scores.mcc is None else f"{scores.mcc:.3f}"
        facts = {
            "About": card.description,
            "Needs": self.needs,
            "Accuracy": f"{scores.accuracy:.1%} {card.validation.meaning} (95% interval {scores.interval[0]:.1%} to "
            f"{scores.interval[1]:.1%}; always the largest class: {scores.baseline:.1%}). {card.remark}".strip(),
            "Other scores": f"macro F1 {scores.macro_f1:.3f}, MCC {mcc}, "
            f"calibration error {scores.calibration_error:.3f}",
            "Validation": f"{card.validation}; seed {card.validation.seed}",
            "Method": self.method.recipe + (f" ({tuned})" if tuned else ""),
            "Data": f"{card.data}: {card.proteins:,} proteins in {card.families:,} families",
            "Classes": ", ".join(f"{name} ({size:,})" for name, size in card.class_sizes.items()),
            "Credit": card.credit,
        }
        return {name: text for name, text in facts.items() if text}


def revision(method: Method) -> str:
    return BACKBONES[method.size].revision if method.needs_weights else ""


def save_model(model: Model, path: StrPath, inputs: Iterable[StrPath] = ()) -> None:
    archive.save(model, "model", model.name, Path(path), inputs)


def load_model(path: StrPath) -> Model:
    """A model goes by its file's name."""
    return msgspec.structs.replace(archive.load(Path(path), "model", Model), name=Path(path).stem)
