import pytest
from llama_index.core.schema import NodeRelationship, RelatedNodeInfo, TextNode
from llama_index.core.vector_stores.types import (
    ExactMatchFilter,
    MetadataFilters,
    VectorStoreQuery,
)
from llama_index.vector_stores.clickhouse import ClickHouseVectorStore

NODES = [
    TextNode(
        id_=name,
        text=text,
        embedding=embedding,
        metadata={"kind": kind},
        relationships={NodeRelationship.SOURCE: RelatedNodeInfo(node_id=f"about {kind}")},
    )
    for name, kind, text, embedding in [
        ("cat", "animals", "The cat's asleep", [1, 0, 0]),
        ("dog", "animals", "A dog barks", [0.8, 0.2, 0]),
        ("oak", "trees", "An oak grows slowly", [0, 0.1, 1]),
    ]
]


def found(store, **options):
    query = VectorStoreQuery(query_embedding=[1, 0.05, 0], similarity_top_k=2, **options)
    return store.query(query).ids


@pytest.mark.parametrize("index_type", ["HNSW", "NONE"])
@pytest.mark.parametrize("metric", ["cosine", "l2"])
def test_add_search_delete(client, index_type, metric):
    store = ClickHouseVectorStore(
        client, database=client.database, index_type=index_type, metric=metric, dimension=3
    )
    store.add(NODES)
    assert found(store) == ["cat", "dog"]
    trees = MetadataFilters(filters=[ExactMatchFilter(key="kind", value="trees")])
    assert found(store, filters=trees) == ["oak"]
    assert found(store, mode="text_search", query_str="Barks") == ["dog"]
    assert found(store, mode="hybrid", query_str="oak")[0] == "oak"
    store.delete("about animals")
    assert found(store) == ["oak"]


@pytest.mark.parametrize("index", ["usearch('cosineDistance')", "annoy('cosineDistance', 100)"])
def test_table_of_an_older_release(client, index):
    client.command(
        f"""CREATE TABLE llama_index (id String, doc_id String, text String, vector Array(Float32),
        node_info Tuple(start Nullable(UInt64), end Nullable(UInt64)), metadata String,
        CONSTRAINT vector_length CHECK length(vector) = 3, INDEX hnsw_indx vector TYPE {index})
        ENGINE = MergeTree ORDER BY id""",
        settings={"allow_experimental_object_type": 1},
    )
    definition = client.query("SHOW CREATE TABLE llama_index").first_row[0]
    assert "vector_similarity('hnsw', 'cosineDistance', 3)" in definition
    store = ClickHouseVectorStore(client, database=client.database, dimension=3)
    store.add(NODES)
    assert found(store) == ["cat", "dog"]
