"""The command line's grammar. It imports nothing heavy, so that --help answers at once."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction
from pathlib import Path
from typing import Any, NoReturn

from cellocate_engine.version import __version__


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See {self.prog} --help\n")


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def _command(commands: Any, name: str, purpose: str) -> ArgumentParser:
    parser: ArgumentParser = commands.add_parser(name, help=purpose, description=purpose)
    parser.add_argument("--threads", type=_count, metavar="N", help="cores to use (default: all)")
    return parser


def _job_command(commands: Any, name: str, purpose: str, inputs: str, output: str = "") -> ArgumentParser:
    parser = _command(commands, name, purpose)
    parser.add_argument("inputs", nargs="+", type=Path, metavar=inputs, help="FASTA, GenBank or table files")
    if output:
        parser.add_argument("-o", "--output", type=Path, required=True, help=output)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="send searches and embeddings to a Dask cluster")
    profiles = parser.add_argument_group("profiles, for methods that use them")
    profiles.add_argument("--db", default="", metavar="NAME|PATH", help="BLAST database to search")
    profiles.add_argument(
        "--search",
        choices=("auto", "exact", "fast"),
        default="auto",
        help="default: as the model learned, or else the quicker",
    )
    profiles.add_argument("--pssm", default="", metavar="FOLDER|ZIP", help="existing PSSM files")
    profiles.add_argument(
        "--pssm-from", default="", metavar="DB", help="what made them: swissprot, uniref50, uniref90, nr, "
        "a known database, or its number of residues",
    )  # fmt: skip
    columns = parser.add_argument_group("columns of an ambiguous table: header names, or numbers if it has no header")
    for role in ("id", "location", "sequence"):
        columns.add_argument(f"--{role}-column", default="", metavar="COLUMN")
    return parser


def _add_methods(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("methods; repeat --method, --classifier or --attribute to compare")
    group.add_argument(
        "--method", action="append", default=[],
        help="language-model (default), sequence, ctm-aeca-lda-svm or rotation-forest",
    )  # fmt: skip
    group.add_argument("--size", help="of the language model: 8M, 35M (default) or 150M")
    group.add_argument(
        "--features",
        metavar="A,B",
        help="from ptm, ctm, aeca, osd, osa, pssm-sc, pssm-ac, sequence, language-model, language-model-detail",
    )
    group.add_argument(
        "--classifier", action="append", default=[], help="auto, kernel-ridge, svm, knn, logistic, elm, "
        "rbf-network, mlp, naive-bayes, adaboost, random-forest or rotation-forest",
    )  # fmt: skip
    group.add_argument("--lda", action=BooleanOptionalAction, help="reduce the features by LDA first")
    group.add_argument(
        "--attribute",
        action="append",
        default=[],
        help="for OSD and OSA: 1 to 10, an AAindex accession, or 20 values",
    )


def _add_training(parser: ArgumentParser) -> None:
    _add_methods(parser)
    parser.add_argument(
        "--study", help="a paper's comparison: du-features, du-classifiers, dehzangi-features, "
        "dehzangi-classifiers or attributes",
    )  # fmt: skip
    parser.add_argument("--pick-best", action="store_true", help="choose among the methods in nested folds")
    parser.add_argument("--rename", action="append", default=[], metavar="OLD=NEW", help="rename or merge a class")
    parser.add_argument("--leave-out", action="append", default=[], metavar="CLASS")
    group = parser.add_argument_group("validation")
    scheme = group.add_mutually_exclusive_group()
    scheme.add_argument("--cv", choices=("families", "random", "jackknife", "given"), default="families")
    scheme.add_argument("--test", type=Path, nargs="+", metavar="FILE", help="score on these labelled proteins")
    group.add_argument("--folds", type=_count, default=5, metavar="N", help="default: 5")
    group.add_argument("--identity", type=float, default=30, metavar="PERCENT", help="within a family (default: 30)")
    group.add_argument("--coverage", type=float, default=50, metavar="PERCENT", help="of the shorter (default: 50)")
    group.add_argument("--seed", type=int, default=0)
    _add_evaluation_outputs(parser)
    _add_no_recent(parser)


def _add_evaluation_outputs(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("what to write of an evaluation")
    group.add_argument("--json", type=Path, metavar="FILE", help="all scores")
    group.add_argument("--report", type=Path, metavar="FILE.html", help="a self-contained report")
    group.add_argument("--predictions", type=Path, metavar="TABLE", help="the out-of-fold predictions")


def _add_prediction_outputs(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("what to write of a prediction")
    group.add_argument("--format", choices=("table", "psortb"), default="table", help="psortb: its terse columns")
    group.add_argument("--fasta", type=Path, metavar="FOLDER", help="also a FASTA file per location")
    group.add_argument("--only", action="append", default=[], metavar="LOCATION", help="only these locations' rows")
    group.add_argument("--confident", action="store_true", help="leave out uncertain calls")


def _add_no_recent(parser: ArgumentParser) -> None:
    parser.add_argument("--no-recent", action="store_true", help="do not keep the result under Recent")


def _actions(commands: Any, name: str, purpose: str, actions: dict[str, tuple[str, str]]) -> dict[str, ArgumentParser]:
    """A command that lists by default. Each action takes one target, optional where it is in brackets."""
    choices = _command(commands, name, purpose).add_subparsers(dest="action", metavar="ACTION")
    parsers = {}
    for action, (target, help_text) in actions.items():
        parsers[action] = _command(choices, action, help_text)
        if target:
            parsers[action].add_argument("target", metavar=target.strip("[]"), nargs="?" if "[" in target else None)
    return parsers


def build_parser() -> ArgumentParser:
    parser = _Parser(
        prog="cellocate",
        description="Predicts where in the cell a protein lives. With no command, opens the window.",
    )
    parser.add_argument("--version", action="version", version=f"Cellocate {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    predict = _job_command(commands, "predict", "predict locations", "INPUT", "a .csv, .tsv or .xlsx table")
    predict.add_argument("--model", required=True, metavar="NAME|FILE", help="such as gram-negative; see: models")
    _add_prediction_outputs(predict)
    _add_no_recent(predict)
    _add_training(_job_command(commands, "train", "validate a method and save its model", "DATASET", "FILE.cellocate"))
    _add_training(_job_command(commands, "evaluate", "score or compare methods", "DATASET"))
    _job_command(commands, "profile", "write PSI-BLAST profiles", "INPUT", "the folder for <id>.pssm files")
    _add_methods(_job_command(commands, "features", "write features", "INPUT", ".csv, .tsv, .xlsx, .libsvm or .arff"))

    models = {
        "list": ("", "list the library"),
        "show": ("NAME|FILE", "print a model's card"),
        "import": ("FILE", "copy a model into the library"),
        "export": ("NAME", "copy a model out of it"),
        "remove": ("NAME", "remove one of your own models"),
        "weights": ("[SIZE|FOLDER]", "download the language model now, or take it from a folder"),
    }
    _actions(commands, "models", "list and manage models", models)["export"].add_argument(
        "-o", "--output", type=Path, required=True
    )
    databases = {
        "list": ("", "show BLAST+, DIAMOND, the databases and their health"),
        "add": ("PATH", "remember a database"),
        "remove": ("NAME|PATH", "forget a database; one that Cellocate built or downloaded is deleted"),
        "find": ("[FOLDER]", "add those in a folder, or those that BLASTDB and .ncbirc name"),
        "build": ("FASTA", "build a database"),
        "catalogue": ("", "list NCBI's protein databases"),
        "download": ("NAME", "fetch blast, diamond, swissprot or another database"),
        "programs": ("FOLDER", "use BLAST+ or DIAMOND from this folder"),
        "mirror": ("[ADDRESS]", "download from this mirror; with no address, from the publishers"),
        "cache": ("", "show the cache's size"),
        "clear-cache": ("", "empty the cache"),
    }
    _actions(commands, "databases", "manage BLAST+ and its databases", databases)["build"].add_argument(
        "--name", default=""
    )
    recent = {
        "list": ("", "list saved results"),
        "export": ("ID", "write one again"),
        "delete": ("ID", "delete one"),
    }
    export = _actions(commands, "recent", "list, export and delete saved results", recent)["export"]
    export.add_argument("-o", "--output", type=Path, help="the table of predictions, or of scores")
    _add_prediction_outputs(export)
    _add_evaluation_outputs(export)
    return parser
