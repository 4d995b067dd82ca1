"""The server and its collections."""

import json
import os
import re
import ssl
from collections.abc import Iterable, Mapping
from typing import Any, Literal, Self, Unpack
from urllib.parse import quote, urlencode

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from searchd import _encoding
from searchd._encoding import Documents, to_json, vector_text
from searchd._transport import Body, Transport
from searchd._types import Filter, Hit, Id, SearchOptions, SearchResult, Stats, Written

# JSON carries an integer beyond 2^53 as a string.
_LONG_INTEGER = re.compile(rb'"-?\d{16,20}"')


class Client:
    """A server. url and password default to $SEARCHD_URL and $SEARCHD_PASSWORD."""

    def __init__(
        self,
        url: str | None = None,
        password: str | None = None,
        *,
        timeout: float | None = None,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        url = url or os.environ.get("SEARCHD_URL", "http://127.0.0.1:8123")
        password = os.environ.get("SEARCHD_PASSWORD") if password is None else password
        self._transport = Transport(url, password, timeout, tls)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the idle connections."""
        self._transport.close()

    def collection(self, name: str) -> "Collection":
        """Returns a collection by name, without asking the server."""
        return Collection(self._transport, name)

    def collections(self) -> list[dict[str, Any]]:
        """Returns the info of every collection."""
        return list(json.loads(self._transport.ask("GET", "/v1/collections"))["collections"])

    def create_collection(
        self, name: str, fields: Mapping[str, str | Mapping[str, object]], *, key: str = "id"
    ) -> "Collection":
        """Creates a collection, unless it exists as defined. A field may be its type's name."""
        specs = {k: {"type": v} if isinstance(v, str) else v for k, v in fields.items()}
        self._transport.ask("PUT", _path(name), to_json({"key": key, "fields": specs}).encode())
        return self.collection(name)

    def sql(self, statement: str, params: Mapping[str, object] | None = None) -> pa.Table:
        """Runs a statement without a FORMAT clause. params are the values of {name:Type}."""
        query = {f"param_{k}": _encoding.parameter_text(v) for k, v in (params or {}).items()}
        path = "/?" + urlencode({"default_format": "ArrowStream", "wait_end_of_query": 1, **query})
        answer = self._transport.send_once(path, statement.encode(), "text/plain")
        return pa.ipc.open_stream(answer).read_all() if answer else pa.table({})


class Collection:
    """A collection, or a table made in SQL."""

    def __init__(self, transport: Transport, name: str) -> None:
        self.name = name
        self._transport = transport
        self._path = _path(name)

    def info(self) -> dict[str, Any]:
        """Returns the fields, the number of rows, the size and the state of the indexes."""
        return dict(json.loads(self._transport.ask("GET", self._path)))

    def drop(self) -> None:
        """Deletes the collection."""
        self._transport.ask("DELETE", self._path)

    def upsert(
        self,
        documents: Documents,
        *,
        first_id: int | Literal["auto"] | None = None,
        vector_field: str | None = None,
        replace: Filter | None = None,
    ) -> Written:
        """Adds or replaces documents, all or none.

        They are a frame or Arrow table, a dict of columns, an iterable of dicts, or a matrix of
        vectors. first_id numbers rows that have no key; for a matrix it is "auto" by default.
        replace deletes the other documents that match, in the same commit.
        """
        body: Body
        if isinstance(documents, np.ndarray):
            if documents.ndim != 2:
                raise ValueError(f"a matrix has two axes, and this has the shape {documents.shape}")
            body, kind = _encoding.npy(documents), "application/x-npy"
            first_id = "auto" if first_id is None else first_id
        elif isinstance(documents, Mapping) or hasattr(documents, "__arrow_c_stream__"):
            body = _encoding.arrow_stream(_encoding.batches_of(documents))
            kind = "application/vnd.apache.arrow.stream"
        else:
            vectors = _fields_of_type(self.info(), "vector")
            body, kind = _encoding.ndjson(documents, vectors), "application/x-ndjson"
        options = {
            "first_id": first_id,
            "vector_field": vector_field,
            "replace": None if replace is None else to_json(replace),
        }
        query = urlencode({name: value for name, value in options.items() if value is not None})
        answer = self._transport.send_once(f"{self._path}/documents?{query}", body, kind)
        return Written(**{name: int(value) for name, value in json.loads(answer).items()})

    def get(self, key: Id) -> dict[str, Any]:
        """Returns a document, or raises an Error of status 404."""
        answer = self._transport.ask("GET", self._document(key))
        document: dict[str, Any] = json.loads(answer)
        if _LONG_INTEGER.search(answer):
            _restore_integers(document, _fields_of_type(self.info(), "uint64", "int64"))
        return document

    def delete(self, key: Id) -> bool:
        """Deletes a document, and returns whether there was one."""
        return bool(json.loads(self._transport.ask("DELETE", self._document(key)))["deleted"])

    def delete_matching(self, filter: Filter) -> int:
        """Deletes the documents that match, and returns their number."""
        path, body = f"{self._path}/delete", to_json({"filter": filter}).encode()
        return int(json.loads(self._transport.send_once(path, body, "application/json"))["deleted"])

    def search(
        self, vector: ArrayLike | None = None, **options: Unpack[SearchOptions]
    ) -> SearchResult:
        """Searches by vector, by text or by both."""
        body = to_json(options if vector is None else {"vector": vector_text(vector), **options})
        answer = self._transport.ask("POST", f"{self._path}/search", body.encode())
        return self._results(answer, [json.loads(answer)])[0]

    def search_batch(
        self, vectors: Iterable[ArrayLike], **options: Unpack[SearchOptions]
    ) -> list[SearchResult]:
        """Runs a search for each of up to 10,000 vectors, in parallel."""
        body = to_json({"searches": [{"vector": vector_text(v), **options} for v in vectors]})
        answer = self._transport.ask("POST", f"{self._path}/search/batch", body.encode())
        return self._results(answer, json.loads(answer)["results"])

    def _document(self, key: Id) -> str:
        return f"{self._path}/documents/{quote(str(key), safe='')}"

    def _results(self, answer: bytes, decoded: list[dict[str, Any]]) -> list[SearchResult]:
        results = [
            SearchResult([Hit(**hit) for hit in r.pop("hits")], Stats(**r.pop("stats")), **r)
            for r in decoded
        ]
        if _LONG_INTEGER.search(answer):
            info = self.info()
            integers = _fields_of_type(info, "uint64", "int64")
            for result in results:
                for hit in result.hits:
                    _restore_integers(hit.fields, integers)
                    if hit.id is not None and info.get("key") in integers:
                        hit.id = int(hit.id)
                for name in integers & result.facets.keys():
                    for count in result.facets[name]:
                        count["value"] = int(count["value"])
        return results


def _path(name: str) -> str:
    return "/v1/collections/" + quote(name, safe="")


def _fields_of_type(info: Mapping[str, Any], *types: str) -> set[str]:
    return {name for name, spec in info["fields"].items() if spec["type"] in types}


def _restore_integers(fields: dict[str, Any], integers: set[str]) -> None:
    for name in integers & fields.keys():
        value = fields[name]
        if isinstance(value, list):
            fields[name] = [int(item) if isinstance(item, str) else item for item in value]
        elif isinstance(value, str):
            fields[name] = int(value)
