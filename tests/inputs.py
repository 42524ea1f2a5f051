"""Files as users bring them. The command line's tests and the window's run the same cases."""

import gzip
import io
import zipfile

import openpyxl

from tests.helpers import CLEAN, OMPA, THIO, fasta, toy_records


def workbook(rows, cover=False):
    book, packed = openpyxl.Workbook(), io.BytesIO()
    if cover:
        book.active.append(["Supplementary table 1"])
    sheet = book.create_sheet() if cover else book.active
    for row in rows:
        sheet.append(row)
    book.save(packed)
    return packed.getvalue()


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def numbered(sequence):
    blocks = [sequence[start : start + 10].lower() for start in range(0, len(sequence), 10)]
    return "\n".join(f"{10 * i + 1:>9} {' '.join(blocks[i : i + 6])}" for i in range(0, len(blocks), 6))


def with_sequences(change):
    return CLEAN.replace(OMPA, change(OMPA)).replace(THIO, change(THIO))


_ROWS = [["sp|P0A910|OMPA_ECOLI", "Protéine A", OMPA], ["trxA", "thioredoxin", THIO]]

# Each holds the two proteins of CLEAN.
SAME_PROTEINS = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "joined files with marks": CLEAN.replace(">", "\ufeff>"),
    "blank lines": "\n \n" + CLEAN.replace("\n", "\n\n"),
    "lower case": with_sequences(str.lower),
    "wrapped": with_sequences(lambda text: f"{text[:60]}\n{text[60:]}"),
    "no final newline": CLEAN.rstrip(),
    "quoted by excel": CLEAN.replace(">trxA thioredoxin", '">trxA thioredoxin"'),
    "gzip": gzip.compress(CLEAN.encode()),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "windows-1252": CLEAN.encode("cp1252"),
    "position numbers": with_sequences(numbered),
    "no-break spaces": with_sequences(lambda text: f"{text[:10]}\xa0{text[10:]}"),
    "gaps": with_sequences(lambda text: f"--{text[:9]}..-{text[9:]}"),
    "final star": with_sequences(lambda text: text + "*"),
    "comments": "; made by hand\n" + with_sequences(lambda text: f";note\n{text}"),
    "indented": "".join(f"  {line} \n" for line in CLEAN.replace(">", "> ").splitlines()),
    "uniprot table": "Entry\tProtein names\tLength\tSequence\n" + "".join(f"{a}\t{b}\t9\t{c}\n" for a, b, c in _ROWS),
    "semicolons": "sep=;\nID;Description;Sequence\n" + "".join(";".join(row) + "\n" for row in _ROWS),
    "xlsx": workbook([["My proteins"], [], ["ID", "Product", "Protein sequence"], *_ROWS], cover=True),
}

GENBANK = f"""LOCUS       NODE_1_length_300_cov_12.3456300 bp   DNA linear
DEFINITION  Test contig.
FEATURES             Location/Qualifiers
     CDS             1..30
                     /locus_tag="PROKKA_00001"
                     /product="outer membrane protein A"
                     /translation="{OMPA[:44]}
                     {OMPA[44:100]}
                     {OMPA[100:]}"
     CDS             complement(40..90)
                     /locus_tag="PROKKA_00002"
                     /pseudo
ORIGIN
        1 acgtacgtac
//
"""
GENPEPT = f"""LOCUS       NP_418228                109 aa            linear   BCT 09-MAR-2022
DEFINITION  thioredoxin 1.
ACCESSION   NP_418228
VERSION     NP_418228.2
FEATURES             Location/Qualifiers
ORIGIN
{numbered(THIO)}
//
"""

# Content, and a word that its message must have.
REFUSED = {
    "dna": (">contig\n" + "ACGTTGCAAN" * 20_000, "DNA"),
    "rna": (">transcript\n" + "acguugcaau" * 9, "RNA"),
    "fastq": ("@read\nACGTACGT\n+\nIIIIIIII\n", "DNA"),
    "gff": ("##gff-version 3\n##FASTA\n>c\nACGT\n", "DNA"),
    "genbank without translations": (GENBANK.replace("/translation", "/note"), "CDS"),
    "genbank cut short": (GENBANK[:-20], "GenBank|cut short"),
    "word": (zipped({"word/document.xml": CLEAN}), "Word"),
    "old word": (b"\xd0\xcf\x11\xe0\xa1\xb1" + bytes(50), "Word"),
    "rtf": (r"{\rtf1 >a\par MKT}", "RTF"),
    "pdf": (b"%PDF-1.7\n\xe2\xe3", "PDF"),
    "zip": (zipped({"a.fasta": CLEAN}), "Unpack"),
    "binary": (bytes(range(256)) * 4, "not a text file"),
    "empty": ("", "empty"),
    "only a header": ("id,sequence\n", "no rows"),
    "a protein a line": (f"{THIO}\n{OMPA}\n", "one protein or several"),
    "pir": (f">P1;THIO\na small protein\n{THIO}*\n", "another format"),
    "uniprot text": (f"ID   THIO_ECOLI  Reviewed; 109 AA.\nSQ   SEQUENCE\n     {THIO}\n//\n", "another format"),
    "web page": ("<!DOCTYPE html>\n<html></html>", "web page"),
    "only spaces": (" \r\n", "empty"),
    "cut gzip": (gzip.compress(CLEAN.encode())[:-20], "gzip"),
    "header inside a line": (CLEAN.replace("\n>", ">"), "new line"),
    "stray character": (CLEAN.replace("MKKT", "MK?T"), "'\\?'"),
    "text before the first header": ("my proteins\n" + CLEAN, "before the first"),
    "prose": ("Just some words about our job in the zoo", "no protein"),
    "open quote": (f'id,description,sequence\na,"x,{OMPA}\nb,y,{THIO}\n', "unclosed"),
    "too long": (">a\n" + OMPA * 1000, "100,000"),
}

LABELLED = [(*header.split(" location="), sequence) for header, sequence in toy_records(5)]
_PLAIN = fasta((name, sequence) for name, _, sequence in LABELLED)
_PAIRS = [[name, location] for name, location, _ in LABELLED]
_COMMENTS = {
    "Cytoplasm": "Cytoplasm {ECO:0000269|Ref.6}. Note=Also in the periplasm. Or not.",
    "Cell_membrane": "Cell membrane {ECO:0000305}; Multi-pass membrane protein {ECO:0000305}.",
    "Extracellular": "Secreted.",
}


def _lines(rows, delimiter):
    return "".join(delimiter.join(row) + "\r\n" for row in rows)


def _uniprot(header):
    rows = [[name, sequence, f"SUBCELLULAR LOCATION: {_COMMENTS[place]}"] for name, place, sequence in LABELLED]
    return {"uniprot.tsv": _lines([["Entry", "Sequence", header], *rows], "\t")}


# Each is a set of files that holds the proteins of LABELLED.
SAME_LABELS = {
    "tags": {"a.fasta": fasta(toy_records(5))},
    "tags with spaces": {
        "a.fasta": fasta((f"{n} location={p.replace('_', ' ')} a protein", s) for n, p, s in LABELLED)
    },
    "file per class": {
        f"{place}.fasta": fasta((f"{n} [location=1..9]", s) for n, p, s in LABELLED if p == place)
        for place in _COMMENTS
    },
    "csv": {"a.fasta": _PLAIN, "b.csv": _lines([["id", "location"], *_PAIRS], ",")},
    "tsv as unicode text": {"a.fasta": _PLAIN, "b.txt": _lines([["ID", "Location"], *_PAIRS], "\t").encode("utf-16")},
    "untidy semicolons": {
        "b.csv": "Table 1, our proteins;;\n;;\n"
        + _lines([["Note", " Protein ID ", "SUBCELLULAR LOCALISATION"], [], *(["a, b", *p] for p in _PAIRS)], ";"),
        "a.fasta": _PLAIN,
    },
    "xlsx": {"a.fasta": _PLAIN, "b.xlsx": workbook([["Title"], [], ["Accession", "Class"], *_PAIRS, []])},
    "one table": {"a.csv": _lines([["ID", "Location", "Sequence"], *LABELLED], ",")},
    "spellings": {
        "a.csv": _lines(
            [["ID", "Location", "Sequence"]]
            + [
                [n, [p.upper() + ".", p.lower().replace("_", " ") + " ", p][i % 3], s]
                for i, (n, p, s) in enumerate(LABELLED)
            ],
            ",",
        )
    },
    "accessions for uniprot ids": {
        "a.fasta": fasta((f"sp|{name}|X{name}_ECOLI", sequence) for name, _, sequence in LABELLED),
        "b.csv": _lines([["Entry", "Location"], *_PAIRS], ","),
    },
    "uniprot": _uniprot("Subcellular location [CC]"),
    "uniprot, other name": _uniprot("Subcellular location"),
}
