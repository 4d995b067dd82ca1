"""schemathesis finds no 500, and no answer that departs from the OpenAPI document."""

import json
import os
import subprocess
import urllib.request

import numpy as np
import pytest

import searchd

JSON = "application/json"
SCALARS = ["uint64", "int64", "float64", "bool", "datetime", "keyword", "text"]
FIELDS = {
    "id": "uint64",
    **{kind: kind for kind in [*SCALARS, "json"]},
    **{kind + "s": {"type": kind, "array": True} for kind in SCALARS},
    "v": {"type": "vector", "dimensions": 4},
    "q": {"type": "vector", "dimensions": 4, "storage": "qbit", "metric": "l2"},
}
VALUES = {
    "uint64": {"type": "integer", "minimum": 0, "maximum": 2**64 - 1},
    "int64": {"type": "integer"},
    "float64": {"type": "number"},
    "bool": {"type": "boolean"},
    "datetime": {"type": "string", "format": "date-time"},
    "keyword": {"type": "string"},
    "text": {"anyOf": [{"type": "string"}, {"enum": ["red", '"red hat"~2 -wool', "re* hut~1"]}]},
}
EXAMPLES = os.environ.get("EXAMPLES", "30")
SEED = os.environ.get("SEED", "1")


@pytest.fixture
def document(url):
    """Fills the collection things, and returns the OpenAPI document."""
    with searchd.Client() as client:
        client.sql("DROP TABLE IF EXISTS demo")  # measuring its recall takes seconds
        vectors = np.random.default_rng(1).normal(size=(20, 4))
        client.create_collection("things", FIELDS).upsert(
            {"id": i, "keyword": "ab"[i % 2], "text": "a red hat", "json": {"a": i}, "v": v, "q": v}
            for i, v in enumerate(vectors)
        )
        request = urllib.request.Request(url + "/openapi.json", headers=credentials())
        with urllib.request.urlopen(request) as answer:
            yield json.load(answer)
        client.sql("DROP TABLE IF EXISTS things")


def credentials():
    return {"Authorization": "Bearer " + os.environ["SEARCHD_PASSWORD"]}


def schemathesis(document, url, folder, *options):
    (folder / "openapi.json").write_text(json.dumps(document))
    # No schema can say which fields a collection has, so a valid request may be refused.
    command = ["schemathesis", "run", "openapi.json", "--url", url, *options]
    command += ["--exclude-checks", "positive_data_acceptance", "--continue-on-failure"]
    command += ["--header", "Authorization: " + credentials()["Authorization"]]
    command += ["--max-examples", EXAMPLES, "--seed", SEED, "--suppress-health-check", "all"]
    subprocess.run(command, cwd=folder, check=True)


def test_the_document_as_published(document, url, tmp_path):
    schemathesis(document, url, tmp_path)


def test_requests_that_name_real_fields(document, url, tmp_path):
    """Narrows the requests to those likely to pass validation, and so to reach the engine."""
    schemas = document["components"]["schemas"]
    vector = array({"type": "number", "minimum": -1e38, "maximum": 1e38}, minItems=4, maxItems=4)
    field, text_field = {"enum": list(FIELDS)}, {"enum": ["text", "texts", "text^2"]}
    key = {"type": "integer", "minimum": 0, "maximum": 25}
    values = VALUES | {"json.a": {}}
    tests = {name: {"anyOf": [value, operators(value)]} for name, value in values.items()}
    tests |= {kind + "s": tests[kind] for kind in SCALARS}
    condition = members({**tests, "not": members(tests), "or": array(members(tests))})
    lists = {kind + "s": array(VALUES[kind]) for kind in SCALARS}
    row = {"id": VALUES["uint64"], "v": vector, "q": vector}
    optional = {**VALUES, **lists, "json": {"type": "object"}}
    row = members(row | optional, required=list(row), maxProperties=6)

    narrowed = {"vector": vector, "like": key, "text": VALUES["text"], "filter": condition}
    narrowed |= {"select": array(field), "facets": array(field), "group_by": field}
    narrowed |= {"text_fields": array(text_field), "where": {"enum": ["id > 3", "int64 IS NULL"]}}
    narrowed |= {"vector_field": {"enum": ["v", "q"]}, "offset": key, "limit": key}
    schemas["Search"]["properties"] |= narrowed
    schemas["Search"]["maxProperties"] = 5
    schemas["Search"]["dependentRequired"] = {"vector": ["vector_field"], "like": ["vector_field"]}
    schemas["Deletion"]["properties"]["filter"] = condition
    schemas["Documents"] = members({"documents": array(row)}, required=["documents"])
    schemas["RecallRequest"]["properties"] |= {"vector_field": narrowed["vector_field"]}
    schemas["RecallRequest"]["required"] = ["vector_field"]

    for path in document["paths"].values():
        for method, operation in path.items():
            in_path = [p for p in operation.get("parameters", []) if p["in"] == "path"]
            for parameter in in_path:
                parameter["schema"] = key if parameter["name"] == "id" else {"enum": ["things"]}
            operation["parameters"] = in_path
            if method == "post":
                content = operation["requestBody"]["content"]
                operation["requestBody"]["content"] = {JSON: content[JSON]}
    options = ["--mode", "positive", "--phases", "fuzzing"]
    schemathesis(document, url, tmp_path, *options, "--exclude-operation-id-regex", "Collection")


def array(items, **limits):
    return {"type": "array", "items": items, "maxItems": 3, **limits}


def members(properties, **limits):
    closed = {"type": "object", "additionalProperties": False, "maxProperties": 2}
    return {**closed, "properties": properties, **limits}


def operators(value):
    comparisons = dict.fromkeys(["eq", "ne", "gt", "gte", "lt", "lte", "contains", "match"], value)
    return members({**comparisons, "in": array(value), "exists": {"type": "boolean"}})
