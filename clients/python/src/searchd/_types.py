"""The shapes of requests and answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

import numpy as np

Id = int | str | np.integer[Any]
Filter = Mapping[str, object]


class SearchOptions(TypedDict, total=False):
    """All of a search but its vector, under the names that REST has."""

    like: Id
    vector_field: str
    metric: Literal["cosine", "l2", "dot"]
    recall: float
    bits: int
    dimensions: int
    rescore: bool
    text: str
    text_fields: Sequence[str]
    highlight: bool | Mapping[str, object]
    fusion: Literal["rrf", "weighted"] | Mapping[str, object]
    filter: Filter
    where: str
    params: Mapping[str, object]
    limit: int
    offset: int
    select: Sequence[str]
    group_by: str
    facets: Sequence[str]
    facet_limit: int
    explain: bool


@dataclass(slots=True)
class Hit:
    """A document that a search found."""

    fields: dict[str, Any]
    id: int | str | None = None
    distance: float | None = None
    score: float | None = None
    highlights: dict[str, str] | None = None


@dataclass(slots=True)
class Stats:
    """What a search cost the server."""

    took_ms: float
    method: str
    rows_read: int
    bytes_read: int
    estimated: bool = False


@dataclass(slots=True)
class SearchResult:
    """The answer to one search."""

    hits: list[Hit]
    stats: Stats
    facets: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    explain: dict[str, Any] | None = None

    @property
    def ids(self) -> list[int | str | None]:
        """The keys of the hits, best first."""
        return [hit.id for hit in self.hits]


@dataclass(slots=True)
class Written:
    """What an upload did. first_id is set if the server numbered the rows."""

    upserted: int
    deleted: int = 0
    first_id: int | None = None
