"""Rebuilds passages.parquet: PYTHONPATH=bench/recall python demo/make.py."""

import random
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import cache
import corpus
import embedding
from exact import Vectors

# Each topic is a word and the start of its gloss; the topic's passages are all its kinds.
TOPICS = [
    ("bird", "warm-blooded egg-laying"),
    ("aquatic mammal", "whales and dolphins"),
    ("carnivore", "a terrestrial or aquatic"),
    ("ungulate", "any of a number of mammals"),
    ("lepidopterous insect", "insect that in the adult state"),
    ("edible fruit", "edible reproductive body"),
    ("vegetable", "edible seeds or roots"),
    ("dish", "a particular item of prepared food"),
    ("baked goods", "foods (like breads"),
    ("dessert", "a dish served as the last course"),
    ("cheese", "a solid food prepared"),
    ("flavorer", "something added to food"),
    ("musical instrument", "any of various devices"),
    ("hand tool", "a tool used with workers"),
    ("measuring instrument", "instrument that shows"),
    ("furniture", "furnishings that make a room"),
    ("boat", "a small vessel"),
    ("fabric", "artifact made by weaving"),
    ("natural science", "the sciences involved"),
    ("mathematics", "a science (or group"),
    ("celestial body", "natural objects visible"),
    ("atmospheric phenomenon", "a physical phenomenon associated"),
    ("geological formation", "(geology) the geological features"),
    ("mineral", "solid homogeneous inorganic"),
    ("flower", "a plant cultivated for its blooms"),
    ("conifer", "any gymnospermous tree"),
    ("athletic game", "a game involving athletic"),
]
PER_TOPIC = 200
DEFINITION_CHARS = range(35, 200)
UNPLEASANT = re.compile(
    r"\b(?:bitch|ass|jackass|cock|tit|boob|pussy|coon|spic|jew|gypsy|squaw|kaffir|hottentot|negro"
    r"|nigg|oriental|eskimo|indian|slave|sex|castrat|kill|slaughter|offensive|derogatory|slang"
    r"|rape|fagg?ot|dyke|dick|breast|excrement|urin|corpse|bastard|dago|coolie|primitive)",
    re.IGNORECASE,
)
MANTISSA_BITS = 15  # of 23: the last byte of every float is zero, and compresses to nothing


def definitions(nouns: Path) -> list[str]:
    """Returns "word: definition" for a seeded sample of each topic, a topic at a time."""
    synsets = list(corpus.synsets(nouns))
    narrower = defaultdict(list)
    for synset in synsets:
        for offset in synset.broader:
            narrower[offset].append(synset)

    chosen: list[str] = []
    for word, gloss in TOPICS:
        (topic,) = (s for s in synsets if word in s.words and s.gloss.startswith(gloss))
        kinds = [topic]
        for kind in kinds:
            kinds += narrower[kind.offset]
        texts = sorted({text for kind in kinds if (text := _passage(kind))} - set(chosen))
        chosen += sorted(random.Random(corpus.SEED).sample(texts, min(PER_TOPIC, len(texts))))
    return chosen


def _passage(synset: corpus.Synset) -> str | None:
    definition = synset.gloss.split('"')[0].rstrip(";: ").replace("`", "'")
    text = f"{synset.words[0]}: {definition}"
    return text if len(definition) in DEFINITION_CHARS and not UNPLEASANT.search(text) else None


def rounded(vectors: Vectors) -> Vectors:
    """Rounds each float to the nearest one with MANTISSA_BITS of mantissa."""
    dropped = 23 - MANTISSA_BITS
    bits = (vectors.view(np.uint32) + (1 << (dropped - 1))) >> dropped << dropped
    return bits.view(np.float32)


def main() -> None:
    """Writes passages.parquet beside this file."""
    (nouns,) = cache.debian_package("wordnet-base").rglob("data.noun")
    texts = definitions(nouns)
    vectors = rounded(embedding.minilm(texts))
    table = pa.table(
        {
            "id": np.arange(1, len(texts) + 1, dtype=np.uint64),
            "text": texts,
            "embedding": pa.array(list(vectors), pa.list_(pa.float32())),
        }
    )
    pq.write_table(
        table.replace_schema_metadata({"license": _licence(nouns)}),
        Path(__file__).with_name("passages.parquet"),
        compression="zstd",
        compression_level=19,
        use_dictionary=False,
        use_byte_stream_split=["embedding.list.element"],
    )


def _licence(data_file: Path) -> str:
    """Returns the numbered lines that open a WordNet file, which every copy must carry."""
    return "\n".join(re.findall(r"^  \d+ (.*?) *$", data_file.read_text(), re.MULTILINE))


if __name__ == "__main__":
    main()
