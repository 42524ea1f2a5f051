"""A method is a named recipe: feature groups, an optional LDA, a classifier."""

from collections.abc import Sequence
from typing import Any

import msgspec

from cellocate_engine.errors import CellocateError
from cellocate_engine.features.attributes import DEFAULT_ATTRIBUTE, PAPER_ATTRIBUTES, Attribute, attribute
from cellocate_engine.features.embeddings import POOLS
from cellocate_engine.features.groups import ATTRIBUTE_GROUPS, GROUPS, Block
from cellocate_engine.features.weights import BACKBONES, DEFAULT_SIZE
from cellocate_engine.formats.archive import require

AUTO = "auto"
EXACT_KERNEL_UP_TO = 6000

CLASSIFIERS = {
    AUTO: "Kernel ridge, or a perceptron for large sets",
    "kernel-ridge": "Kernel ridge",
    "svm": "SVM",
    "knn": "k-NN",
    "logistic": "Logistic regression",
    "elm": "Extreme learning machine",
    "rbf-network": "RBF network",
    "mlp": "Multi-layer perceptron",
    "naive-bayes": "Naive Bayes",
    "adaboost": "AdaBoost",
    "random-forest": "Random Forest",
    "rotation-forest": "Rotation Forest",
}


class Method(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    features: tuple[str, ...]
    classifier: str
    lda: bool = False
    size: str = DEFAULT_SIZE
    attribute: Attribute = DEFAULT_ATTRIBUTE

    def __post_init__(self) -> None:
        require(self.features, "Choose at least one feature group")
        for kind, choices, known in (
            ("feature group", self.features, GROUPS),
            ("classifier", [self.classifier], CLASSIFIERS),
            ("language model size", [self.size], BACKBONES),
        ):
            for choice in choices:
                require(choice in known, f"There is no {kind} {choice!r}. Choose from {', '.join(known)}")
        require(len(set(self.features)) == len(self.features), "A feature group is given twice")

    @property
    def blocks(self) -> list[Block]:
        return [
            Block(
                group,
                self.attribute if group in ATTRIBUTE_GROUPS else None,
                self.size * (group in POOLS),
            )
            for group in self.features
        ]

    @property
    def needs_profiles(self) -> bool:
        return any(block.needs_profiles for block in self.blocks)

    @property
    def needs_weights(self) -> bool:
        return any(block.size for block in self.blocks)

    @property
    def recipe(self) -> str:
        groups = [GROUPS[block.group].replace("Language model", f"ESM-2 {block.size}") for block in self.blocks]
        parts = [" + ".join(groups), *["LDA"] * self.lda, CLASSIFIERS[self.classifier]]
        if self.attribute != DEFAULT_ATTRIBUTE and set(self.features) & set(ATTRIBUTE_GROUPS):
            parts.append(f"attribute {self.attribute.name}")
        return ", ".join(parts)

    def for_set_of(self, proteins: int) -> "Method":
        """Settled once for all folds, so that the classifier that is scored is the one that ships."""
        if self.classifier != AUTO:
            return self
        if proteins <= EXACT_KERNEL_UP_TO:
            return msgspec.structs.replace(self, classifier="kernel-ridge")
        # Only a large set gains from the detail; a small one drowns in it.
        features = dict.fromkeys([*POOLS, *self.features] if self.needs_weights else self.features)
        return msgspec.structs.replace(self, classifier="mlp", features=tuple(features))

    def varied(self, **changes: Any) -> "Method":
        """With some parts changed, and named after its recipe unless that makes it a preset."""
        try:
            changed = Method(**(msgspec.structs.asdict(self) | changes))
        except ValueError as error:
            raise CellocateError(f"{error}.") from error
        preset = next((name for name, other in PRESETS.items() if other.recipe == changed.recipe), None)
        return msgspec.structs.replace(changed, name=preset or changed.recipe)


_DEHZANGI = ("osd", "osa", "pssm-sc", "pssm-ac")
PRESETS = {
    method.name: method
    for method in (
        Method("language-model", ("language-model", "sequence"), AUTO),
        Method("sequence", ("sequence",), AUTO),
        Method("ctm-aeca-lda-svm", ("ctm", "aeca"), "svm", lda=True),
        Method("rotation-forest", _DEHZANGI, "rotation-forest"),
    )
}
DEFAULT_METHOD = "language-model"

STUDIES = {
    "du-features": "Du et al.: feature ablation",
    "du-classifiers": "Du et al.: classifiers",
    "dehzangi-features": "Dehzangi et al.: feature ablation",
    "dehzangi-classifiers": "Dehzangi et al.: classifiers",
    "attributes": "Dehzangi et al.: the ten attributes",
}


def as_method(choice: str | Method) -> Method:
    if isinstance(choice, Method):
        return choice
    if choice not in PRESETS:
        raise CellocateError(f"There is no method {choice!r}. Choose from {', '.join(PRESETS)}.")
    return PRESETS[choice]


def study(name: str) -> list[Method]:
    """The methods that a paper compared."""
    du, dehzangi = PRESETS["ctm-aeca-lda-svm"], PRESETS["rotation-forest"]
    match name:
        case "du-features":
            mixes = (("ptm",), ("ctm",), ("aeca",), ("ctm", "aeca"))
            return [*(du.varied(features=mix, lda=False) for mix in mixes), du]
        case "du-classifiers":
            return variations(du, classifiers=("svm", "knn", "logistic", "elm"))
        case "dehzangi-features":
            return [dehzangi.varied(features=mix) for mix in (_DEHZANGI[2:3], _DEHZANGI[2:], _DEHZANGI[:2], _DEHZANGI)]
        case "dehzangi-classifiers":
            others = ("rbf-network", "svm", "knn", "mlp", "naive-bayes", "adaboost", "random-forest")
            return variations(dehzangi, classifiers=("rotation-forest", *others))
        case "attributes":
            return variations(dehzangi, attributes=list(PAPER_ATTRIBUTES))
    raise CellocateError(f"There is no study {name!r}. Choose from {', '.join(STUDIES)}.")


def variations(
    base: str | Method,
    features: Sequence[str] | None = None,
    classifiers: Sequence[str] = (),
    attributes: Sequence[str] = (),
    lda: bool | None = None,
    size: str | None = None,
) -> list[Method]:
    """The base method with the given parts replaced: one for each classifier and attribute."""
    method = as_method(base)
    groups = method.features if features is None else tuple(features)
    if attributes and not set(groups) & set(ATTRIBUTE_GROUPS):
        raise CellocateError(f"An attribute applies to OSD and OSA only, and {' + '.join(groups)} has neither.")
    fixed = {"features": groups, "lda": method.lda if lda is None else lda, "size": size or method.size}
    return [
        method.varied(classifier=classifier, attribute=scale, **fixed)
        for classifier in classifiers or [method.classifier]
        for scale in [attribute(choice) for choice in attributes] or [method.attribute]
    ]
