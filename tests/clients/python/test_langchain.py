import os

import pytest
from langchain_community.vectorstores import Clickhouse, ClickhouseSettings
from langchain_core.embeddings import DeterministicFakeEmbedding

TEXTS = [f"passage {i} isn't long" for i in range(70)]


class PlainFloats(DeterministicFakeEmbedding):
    """The store writes vectors with str(), which spells NumPy's floats as calls."""

    def _get_embedding(self, seed):
        return [float(value) for value in super()._get_embedding(seed)]


@pytest.mark.parametrize(
    "index",
    [
        {},  # annoy
        {"index_type": "usearch", "index_param": ["'L2Distance'", "'f16'"]},
        {"index_type": "vector_similarity", "index_param": ["'hnsw'", "'L2Distance'", 16]},
        {"index_type": None},
    ],
)
def test_add_search_delete(client, index):
    port = int(os.environ["SEARCHD_PORT"])
    config = ClickhouseSettings(
        host="127.0.0.1", port=port, username="default", password="", database=client.database
    )
    store = Clickhouse(PlainFloats(size=16), config.model_copy(update=index))
    ids = store.add_texts(TEXTS, [{"n": i} for i in range(len(TEXTS))])
    assert len(ids) == len(TEXTS)
    definition = client.command("SHOW CREATE TABLE langchain")
    assert ("vector_similarity" in definition) == (store.config.index_type is not None)

    (nearest, distance), *others = store.similarity_search_with_relevance_scores(TEXTS[40], k=3)
    assert (nearest.page_content, nearest.metadata, len(others)) == (TEXTS[40], {"n": 40}, 2)
    assert distance < 1e-3
    filtered = store.similarity_search(TEXTS[40], where_str="metadata.n = 7")
    assert [document.page_content for document in filtered] == [TEXTS[7]]

    # The store has no delete of its own.
    store.client.command(f"DELETE FROM {client.database}.langchain WHERE id = %s", [ids[40]])
    remaining = store.similarity_search(TEXTS[40], k=100)
    assert {document.page_content for document in remaining} == set(TEXTS) - {TEXTS[40]}
    store.drop()
    assert client.command("EXISTS TABLE langchain") == 0
