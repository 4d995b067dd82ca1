"""Short English passages cut from Debian's dictionary and documentation packages."""

import gzip
import html
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cache

# A source is a package and the pattern of its files that hold prose.
Sources = dict[str, str]

CORE: Sources = {
    "wordnet-base": "data.*",
    "dict-gcide": "*.dict.dz",
    "dict-foldoc": "*.dict.dz",
    "python3.11-doc": "*.rst.txt",
    "postgresql-doc-15": "*.html",
}
ALL: Sources = CORE | {
    "linux-doc-6.1": "*.rst.txt",
    "perl-doc": "*.pod",
    "openjdk-17-doc": "*.html",
    "erlang-doc": "*.html",
    "racket-doc": "*.html",
    "qtbase5-doc-html": "*.html",
    "libreoffice-help-en-us": "*.html",
    "gimp-help-en": "*.html",
    "python-django-doc": "*.html",
    "python-sqlalchemy-doc": "*.html",
    "maxima-doc": "*.html",
    "octave-doc": "*.html",
    "python-sklearn-doc": "*.html",
    "python-scipy-doc": "*.html",
    "python-pandas-doc": "*.rst.txt",
    "ghc-doc": "*.rst.txt",
    "libboost1.81-doc": "*.html",
    "git-doc": "*.txt",
    "sagemath-doc": "*.html",
    "dict-jargon": "*.dict.dz",
}

MIN_WORDS = 6
SEED = 1

_TAG = re.compile(r"<[^>]*>")
_BLOCK_TAG = re.compile(r"</?(?:p|div|li|td|dd|dt|pre|h\d)\b[^>]*>")
_MARKUP = re.compile(r"\[[^\]]*\]|\\[^\\\n]*\\|:\w+:(?=`)|[{}`*\"]")
_BREAK = re.compile(r"\n\s*\n|(?<=[a-z)]{2}[.?!])\s+(?=[A-Z-])")
_PROSE = re.compile(r"[A-Za-z][A-Za-z0-9 ,;:'()./?!-]+")
_WORD = re.compile(r"\b[a-z]{2,}\b")


@dataclass(frozen=True)
class Synset:
    """One meaning in WordNet."""

    offset: int
    words: list[str]
    broader: list[int]
    gloss: str


def synsets(path: Path) -> Iterator[Synset]:
    """Reads a WordNet data file, laid out as wndb(5) describes."""
    for line in path.read_text().splitlines():
        if line.startswith(" "):  # the licence
            continue
        head, gloss = line.split(" | ", 1)
        fields = head.split()
        words = fields[4 : 4 + 2 * int(fields[3], 16) : 2]
        broader = [int(fields[i + 1]) for i, field in enumerate(fields) if field == "@"]
        yield Synset(int(fields[0]), [w.replace("_", " ") for w in words], broader, gloss.strip())


def passages(sources: Sources, count: int, max_chars: int) -> list[str]:
    """Returns count distinct passages in a seeded random order."""
    distinct: dict[str, str] = {}
    for package, pattern in sources.items():
        for path in sorted(cache.debian_package(package).rglob(pattern)):
            if path.is_symlink() or not path.is_file():
                continue
            for passage in _sentences(_text(package, path), max_chars):
                distinct.setdefault(re.sub(r"[^a-z]", "", passage.lower()), passage)
        print(f"{len(distinct):,} passages after {package}", flush=True)
    if len(distinct) < count:
        raise ValueError(f"the packages hold {len(distinct):,} passages, not {count:,}")
    return random.Random(SEED).sample(list(distinct.values()), count)


def _text(package: str, path: Path) -> str:
    if package == "wordnet-base":
        entries = (f"{synset.words[0]}: {synset.gloss}" for synset in synsets(path))
        return "\n\n".join(entries).replace('; "', "\n\n")
    data = path.read_bytes()
    text = (gzip.decompress(data) if path.suffix in (".gz", ".dz") else data).decode(
        errors="replace"
    )
    if path.suffix == ".html":
        return html.unescape(_TAG.sub("", _BLOCK_TAG.sub("\n\n", text)))
    return text


def _sentences(text: str, max_chars: int) -> Iterator[str]:
    for piece in _BREAK.split(_MARKUP.sub("", text)):
        sentence = " ".join(piece.split()).lstrip("0123456789.- ")
        if (
            len(sentence) <= max_chars
            and _PROSE.fullmatch(sentence)
            and len(_WORD.findall(sentence)) >= MIN_WORDS
        ):
            yield sentence
