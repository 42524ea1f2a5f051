"""The result of a validation run: one object behind every table, figure and export."""

from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from cellocate_engine.dataset import Example, label_matrix
from cellocate_engine.formats.archive import require
from cellocate_engine.formats.tables import Table
from cellocate_engine.learning import metrics
from cellocate_engine.learning.folds import Validation
from cellocate_engine.learning.frozen import check_array
from cellocate_engine.learning.methods import Method
from cellocate_engine.learning.metrics import Scores
from cellocate_engine.learning.model import Model
from cellocate_engine.predictions import call_columns
from cellocate_engine.record import Record
from cellocate_engine.residues import Array

PICKED = "Best, picked in nested folds"


class Outcome(msgspec.Struct, frozen=True):
    """One method's held-out predictions, a row per tested protein."""

    name: str
    method: Method
    probabilities: Array
    called: Array
    projection: Array  # the features' first two principal components
    scores: Scores
    p_against_top: float | None = None
    model: Model | None = None


class Evaluation(msgspec.Struct, frozen=True):
    data: str
    classes: tuple[str, ...]
    examples: tuple[Example, ...]  # those tested
    folds: Array
    families: Array
    validation: Validation
    outcomes: tuple[Outcome, ...]
    notes: tuple[str, ...]
    record: Record

    def __post_init__(self) -> None:
        rows, columns = len(self.examples), len(self.classes)
        require(
            self.outcomes and all(set(e.labels) <= set(self.classes) for e in self.examples),
            "unknown classes",
        )
        check_array(self.folds, rows, kind="i")
        check_array(self.families, rows, kind="i")
        for outcome in self.outcomes:
            check_array(outcome.probabilities, rows, columns)
            check_array(outcome.called, rows, columns, kind="b")
            check_array(outcome.projection, rows, 2)
            confusion = outcome.scores.confusion
            require(
                [len(confusion), *map(len, confusion)] == [columns] * (columns + 1),
                "the classes do not match",
            )

    @property
    def _compared(self) -> int:
        return sum(outcome.name != PICKED for outcome in self.outcomes)

    @property
    def title(self) -> str:
        methods = self.outcomes[0].name if len(self.outcomes) == 1 else f"{self._compared} methods"
        return f"{self.data}, {methods}"

    @property
    def labels(self) -> Array:
        return label_matrix(self.examples, self.classes)

    @property
    def best(self) -> Outcome:
        """The nested pick where there is one, else the most accurate."""
        return max(self.outcomes, key=lambda outcome: (outcome.name == PICKED, outcome.scores.accuracy))

    @property
    def model(self) -> Model | None:
        return self.best.model

    def remark(self, outcome: Outcome) -> str:
        return selection_remark(outcome.name, outcome.method, self._compared)

    def headline(self, outcome: Outcome) -> str:
        scores = outcome.scores
        return (
            f"{scores.accuracy:.1%} right {self.validation.meaning} (95% interval {scores.interval[0]:.1%} to "
            f"{scores.interval[1]:.1%}). The largest class alone gives {scores.baseline:.1%}."
        )

    def _table(self, table: Table) -> Table:
        return replace(table, about=self.record.about, inputs=self.record.inputs)

    def summary_table(self) -> Table:
        rows = []
        for outcome in self.outcomes:
            scores = outcome.scores
            row: dict[str, Any] = {
                "method": outcome.name,
                "accuracy": scores.accuracy,
                "95% interval": "{:.3f} to {:.3f}".format(*scores.interval),
                "macro F1": scores.macro_f1,
                "MCC": scores.mcc,
                "calibration error": scores.calibration_error,
            }
            if len(self.outcomes) > 1:
                row["p against top"] = outcome.p_against_top
            if several := scores.multi_label:
                row["exact match"] = several.exact_match
                row["micro F1 (all labels)"] = several.micro_f1
                row["macro F1 (all labels)"] = several.macro_f1
                row["sample accuracy"] = scores.sample_accuracy
            rows.append(row)
        return self._table(Table(list(rows[0]), [[row.get(name) for row in rows] for name in rows[0]]))

    def class_table(self, outcome: Outcome) -> Table:
        headers = (
            "class",
            "proteins",
            "sensitivity",
            "specificity",
            "precision",
            "class accuracy",
            "MCC",
            "F",
            "AUC",
        )
        rows = [(name, *msgspec.structs.astuple(scores)) for name, scores in outcome.scores.per_class.items()]
        return self._table(Table.from_rows(headers, rows))

    def confusion_table(self, outcome: Outcome) -> Table:
        counts = np.array(outcome.scores.confusion)
        counts = np.vstack([counts, counts.sum(axis=0)])
        headers = ("actual \\ predicted", *self.classes, "total")
        return self._table(Table(headers, [[*self.classes, "total"], *counts.T, counts.sum(axis=1)]))

    def confusion_rows(self, outcome: Outcome, actual: int, predicted: int) -> Array:
        """Which proteins are in one cell of the confusion matrix."""
        in_row = metrics.actual_classes(outcome.probabilities, self.labels) == actual
        flags: Array = in_row & (outcome.probabilities.argmax(axis=1) == predicted)
        return flags

    def predictions_table(self, outcome: Outcome) -> Table:
        ids = [example.protein.id for example in self.examples]
        actual = ["|".join(example.labels) for example in self.examples]
        calls = call_columns(self.classes, outcome.probabilities, outcome.called)
        headers = ("id", "actual", "location", "confidence", "also_in", *self.classes, "fold", "family")
        return self._table(Table(headers, [ids, actual, *calls, self.folds + 1, self.families + 1]))

    def roc_curves(self, class_number: int | None = None) -> dict[str, tuple[Array, Array]]:
        """By each method's name and area; averaged over the classes unless one is given."""
        labels, curves = self.labels, {}
        for outcome in self.outcomes:
            curve = (
                metrics.mean_roc_curve(outcome.probabilities, labels)
                if class_number is None
                else metrics.roc_curve(outcome.probabilities[:, class_number], labels[:, class_number])
            )
            if curve:
                curves[f"{outcome.name} (AUC {metrics.area(curve):.3f})"] = curve
        return curves

    def as_json(self) -> str:
        def entry(outcome: Outcome) -> dict[str, Any]:
            names = {"method": outcome.name, "recipe": outcome.method.recipe, "remark": self.remark(outcome)}
            return names | msgspec.structs.asdict(outcome.scores) | {"p_against_top": outcome.p_against_top}

        content = entry(self.best) | {
            "meaning": self.validation.meaning,
            "validation": self.validation,
            "families": len(np.unique(self.families)),
            "notes": self.notes,
            "methods": [entry(outcome) for outcome in self.outcomes],
            "about": self.record.about,
        }
        return msgspec.json.format(msgspec.json.encode(content)).decode() + "\n"


def selection_remark(name: str, method: Method, compared: int) -> str:
    if name == PICKED:
        return (
            f"The method was picked inside each fold, so this score is fair. On all the data the pick is {method.name}."
        )
    if compared > 1:
        return (
            "Several methods were compared on these same folds: the top score is optimistic for a winner picked by it."
        )
    return ""
