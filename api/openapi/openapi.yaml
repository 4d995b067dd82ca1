components:
  schemas:
    Batch:
      additionalProperties: false
      properties:
        searches:
          items:
            $ref: "#/components/schemas/Search"
          maxItems: 10000
          type: array
      required:
        - searches
      type: object
    BatchResult:
      additionalProperties: false
      properties:
        results:
          items:
            $ref: "#/components/schemas/SearchResult"
          type: array
      required:
        - results
      type: object
    Choice:
      additionalProperties: false
      properties:
        aim:
          type: string
        sample:
          description: Set if it was measured on the sample, and may need another field.
          type: boolean
        trial:
          $ref: "#/components/schemas/Trial"
      required:
        - aim
        - sample
        - trial
      type: object
    CollectionList:
      additionalProperties: false
      properties:
        collections:
          items:
            $ref: "#/components/schemas/Info"
          type: array
      required:
        - collections
      type: object
    Definition:
      additionalProperties: false
      properties:
        fields:
          additionalProperties:
            $ref: "#/components/schemas/FieldSpec"
          description: The fields by name, in the order of the table's columns.
          type: object
        key:
          description: The field that identifies a document; id by default.
          type: string
      required:
        - fields
      type: object
    Deleted:
      additionalProperties: false
      properties:
        deleted:
          format: int64
          type: integer
      required:
        - deleted
      type: object
    Deletion:
      additionalProperties: false
      properties:
        filter:
          additionalProperties: true
          description: Every member must hold. A member is a field with a value, or with an object of the operators eq, ne, gt, gte, lt, lte, in, contains, match and exists; or it is `and` or `or` with a list of filters, or `not` with a filter.
          examples:
            - lang: en
              price:
                gte: 10
          type: object
      required:
        - filter
      type: object
    Documents:
      additionalProperties: false
      properties:
        documents:
          description: Each has its key and its vectors; other fields may be absent.
          items:
            additionalProperties: {}
            type: object
          type: array
        replace:
          additionalProperties: true
          description: The other documents to delete in the same commit.
          examples:
            - lang: en
              price:
                gte: 10
          type:
            - object
            - "null"
      required:
        - documents
      type: object
    Explanation:
      additionalProperties: false
      properties:
        plan:
          items:
            type: string
          type: array
        sql:
          description: The queries, separated by semicolons.
          type: string
      required:
        - sql
        - plan
      type: object
    FacetCount:
      additionalProperties: false
      properties:
        count:
          format: int64
          type: integer
        value: {}
      required:
        - value
        - count
      type: object
    FieldSpec:
      additionalProperties: false
      properties:
        array:
          description: Holds any number of values.
          type: boolean
        bits:
          description: Bits per dimension of cascade (4), or per subspace of product (8).
          format: int64
          maximum: 16
          minimum: 1
          type: integer
        dimensions:
          description: The length of every vector.
          format: int64
          maximum: 65536
          minimum: 1
          type: integer
        ef_construction:
          description: The beam width with which the graph is built.
          format: int64
          minimum: 1
          type: integer
        element:
          description: The element of qbit storage; int8 by default.
          enum:
            - int8
            - bfloat16
            - float32
            - float64
          type: string
        index:
          description: The graph over array storage; hnsw by default.
          enum:
            - none
            - hnsw
          type: string
        keep_original:
          description: Whether qbit storage also keeps the vectors as given; true by default.
          type: boolean
        language:
          description: Stems the words of a text field, such as english.
          type: string
        m:
          description: The graph's links per vector.
          format: int64
          minimum: 2
          type: integer
        metric:
          description: cosine by default.
          enum:
            - cosine
            - l2
            - dot
          type: string
        prefix_dimensions:
          description: The leading dimensions that prefix keeps.
          format: int64
          minimum: 1
          type: integer
        prefix_element:
          description: How prefix stores them; int8 by default.
          enum:
            - int8
            - bf16
          type: string
        quantization:
          description: The codes kept beside array storage; cascade by default.
          enum:
            - none
            - cascade
            - int8
            - rabitq
            - turboquant
            - prefix
            - mrl
            - product
            - pq
          type: string
        storage:
          description: array by default; qbit stores bit planes, so that each search picks its precision.
          enum:
            - array
            - qbit
          type: string
        stride:
          description: Lets a search of qbit storage read any multiple of this many leading dimensions.
          format: int64
          minimum: 8
          type: integer
        subspaces:
          description: The subspaces of product; it divides dimensions.
          format: int64
          minimum: 1
          type: integer
        type:
          description: other is a column made in SQL that has no REST type.
          enum:
            - uint64
            - int64
            - float64
            - bool
            - datetime
            - keyword
            - text
            - json
            - vector
            - other
          type: string
      required:
        - type
      type: object
    Fusion:
      additionalProperties: false
      properties:
        method:
          default: rrf
          description: rrf adds weight / (60 + rank); weighted adds weight times the score, scaled to lie from 0 to 1.
          enum:
            - rrf
            - weighted
            - null
          type:
            - string
            - "null"
        text:
          default: 1
          description: The weight of the text search.
          format: double
          minimum: 0
          type:
            - number
            - "null"
        vector:
          default: 1
          description: The weight of the vector search.
          format: double
          minimum: 0
          type:
            - number
            - "null"
        window:
          default: 100
          description: The hits taken from each ranking. Pages within it fit together.
          format: int64
          maximum: 100000
          minimum: 1
          type:
            - integer
            - "null"
      type: object
    Highlight:
      additionalProperties: false
      properties:
        fields:
          description: The searched fields by default.
          items:
            type: string
          type:
            - array
            - "null"
        length:
          default: 200
          description: The most characters of the text that a snippet shows.
          format: int64
          minimum: 1
          type:
            - integer
            - "null"
      type: object
    Hit:
      additionalProperties: false
      properties:
        distance:
          description: "Less is nearer: 1 - cos, the L2 distance, or minus the dot product. null where it is undefined."
          format: double
          type:
            - number
            - "null"
        fields:
          additionalProperties: {}
          type: object
        highlights:
          additionalProperties:
            type: string
          description: "The best passage of each field: HTML-escaped, with the matches in <em>."
          type: object
        id:
          description: Absent if no single column is the table's key.
          oneOf:
            - type: integer
            - type: string
        score:
          description: "More is nearer: cos, 1 / (1 + distance), or the dot product. For text, BM25; for both, the fused score."
          format: double
          type:
            - number
            - "null"
      required:
        - fields
      type: object
    IndexInfo:
      additionalProperties: false
      properties:
        bytes:
          format: int64
          type: integer
        name:
          type: string
        pending_rows:
          description: The rows that it is yet to be built for. Any others lie in parts too small to gain from it.
          format: int64
          type: integer
        rows:
          description: The rows that it covers; the others are scanned.
          format: int64
          type: integer
        type:
          type: string
      required:
        - name
        - type
        - rows
        - pending_rows
        - bytes
      type: object
    Info:
      additionalProperties: false
      properties:
        bytes:
          description: The stored size.
          format: int64
          type: integer
        damage:
          description: Why a listed collection cannot be used. Its counts are then of its sound parts alone.
          type: string
        fields:
          additionalProperties:
            $ref: "#/components/schemas/FieldSpec"
          description: The fields by name, in the order of the table's columns.
          type: object
        indexes:
          items:
            $ref: "#/components/schemas/IndexInfo"
          type: array
        key:
          description: The field that identifies a document; id by default.
          type: string
        key_has_default:
          description: Whether the table makes a key for a document without one.
          type: boolean
        name:
          type: string
        parts:
          format: int64
          type: integer
        rows:
          format: int64
          type: integer
      required:
        - name
        - rows
        - bytes
        - parts
        - indexes
        - fields
      type: object
    Measurements:
      additionalProperties: false
      properties:
        rows:
          description: The documents that were searched.
          format: int64
          type: integer
        trials:
          items:
            $ref: "#/components/schemas/Trial"
          type: array
      required:
        - rows
        - trials
      type: object
    Precisions:
      additionalProperties: false
      properties:
        bits:
          format: int64
          type: integer
        dimensions:
          format: int64
          type: integer
        recall:
          format: double
          type: number
        rescore:
          type: boolean
      type: object
    Problem:
      additionalProperties: false
      properties:
        code:
          description: The class of error, under the name that SQL gives it.
          type: string
        detail:
          type: string
        field:
          description: The part of the request, or the field of a document, that is at fault.
          type: string
        row:
          description: The document at fault, counted from 1.
          format: int64
          type: integer
        status:
          format: int64
          type: integer
        title:
          type: string
      required:
        - title
        - status
        - detail
      type: object
    RecallReport:
      additionalProperties: false
      properties:
        choices:
          items:
            $ref: "#/components/schemas/Choice"
          type: array
        current:
          $ref: "#/components/schemas/Measurements"
          description: The collection as it is.
        k:
          format: int64
          type: integer
        metric:
          type: string
        sample:
          $ref: "#/components/schemas/Measurements"
          description: What the field could have, measured on a private copy of some of the vectors. Its times compare only with each other.
        vector_field:
          type: string
      required:
        - vector_field
        - metric
        - k
        - current
        - choices
      type: object
    RecallRequest:
      additionalProperties: false
      properties:
        filter:
          additionalProperties: true
          description: Every member must hold. A member is a field with a value, or with an object of the operators eq, ne, gt, gte, lt, lte, in, contains, match and exists; or it is `and` or `or` with a list of filters, or `not` with a filter.
          examples:
            - lang: en
              price:
                gte: 10
          type:
            - object
            - "null"
        k:
          default: 10
          description: The neighbours of each query.
          format: int64
          maximum: 500
          minimum: 1
          type:
            - integer
            - "null"
        queries:
          description: By default, up to 100 random documents, none of which counts as its own neighbour.
          items:
            oneOf:
              - items:
                  type: number
                type: array
              - contentEncoding: base64
                type: string
          maxItems: 1000
          type:
            - array
            - "null"
        vector_field:
          description: Picks among several vector fields.
          type:
            - string
            - "null"
      type: object
    Search:
      additionalProperties: false
      properties:
        bits:
          description: The leading bits of qbit storage to read.
          format: int64
          maximum: 64
          minimum: 1
          type:
            - integer
            - "null"
        dimensions:
          description: The leading dimensions of qbit storage to read.
          format: int64
          minimum: 1
          type:
            - integer
            - "null"
        explain:
          description: Adds the equivalent SQL and its plan.
          type:
            - boolean
            - "null"
        facet_limit:
          default: 10
          description: How many of the commonest values each facet lists.
          format: int64
          maximum: 10000
          minimum: 1
          type:
            - integer
            - "null"
        facets:
          description: Counts the documents that have each value of these fields.
          items:
            type: string
          type:
            - array
            - "null"
        filter:
          additionalProperties: true
          description: Every member must hold. A member is a field with a value, or with an object of the operators eq, ne, gt, gte, lt, lte, in, contains, match and exists; or it is `and` or `or` with a list of filters, or `not` with a filter.
          examples:
            - lang: en
              price:
                gte: 10
          type:
            - object
            - "null"
        fusion:
          oneOf:
            - enum:
                - rrf
                - weighted
              type: string
            - $ref: "#/components/schemas/Fusion"
            - type: "null"
        graph:
          description: false scans, using neither the graph nor any other index.
          type:
            - boolean
            - "null"
        group_by:
          description: Keeps the best hit for each value of this field.
          type:
            - string
            - "null"
        highlight:
          oneOf:
            - type: boolean
            - $ref: "#/components/schemas/Highlight"
            - type: "null"
        like:
          description: Searches with this document's vector.
          oneOf:
            - type: integer
            - type: string
            - type: "null"
        limit:
          default: 10
          format: int64
          maximum: 100000
          minimum: 0
          type:
            - integer
            - "null"
        metric:
          description: The field's own by default.
          enum:
            - cosine
            - l2
            - dot
            - null
          type:
            - string
            - "null"
        offset:
          format: int64
          maximum: 100000
          minimum: 0
          type:
            - integer
            - "null"
        params:
          additionalProperties: {}
          description: The values of the {name:Type} parameters in where.
          type:
            - object
            - "null"
        recall:
          description: The share of true neighbours to aim for; 0.99 by default, and 1 is exact.
          exclusiveMinimum: 0
          format: double
          maximum: 1
          type:
            - number
            - "null"
        rescore:
          description: Ranks a shortlist from qbit storage by true distance; on if the original is kept.
          type:
            - boolean
            - "null"
        select:
          description: The fields to return; by default all but the key and vectors.
          items:
            type: string
          type:
            - array
            - "null"
        text:
          description: Words, "a phrase", +must, -not, prefix* or fuzzy~1, ranked by BM25. With vector or like, the two rankings are fused.
          type:
            - string
            - "null"
        text_fields:
          description: The fields to search, each as name or name^weight; all text fields by default.
          items:
            type: string
          type:
            - array
            - "null"
        vector:
          description: Numbers, or base64 of little-endian float32. Without vector, like or text, the hits are in key order.
          oneOf:
            - items:
                type: number
              type: array
            - contentEncoding: base64
              type: string
            - type: "null"
        vector_field:
          description: Picks among several vector fields.
          type:
            - string
            - "null"
        where:
          description: A SQL condition, without subqueries.
          type:
            - string
            - "null"
      type: object
    SearchResult:
      additionalProperties: false
      properties:
        explain:
          $ref: "#/components/schemas/Explanation"
        facets:
          additionalProperties:
            items:
              $ref: "#/components/schemas/FacetCount"
            type:
              - array
              - "null"
          description: The commonest values of each field that was asked for.
          type: object
        hits:
          items:
            $ref: "#/components/schemas/Hit"
          type: array
        stats:
          $ref: "#/components/schemas/Stats"
      required:
        - hits
        - stats
      type: object
    Stats:
      additionalProperties: false
      properties:
        bytes_read:
          format: int64
          type: integer
        estimated:
          description: Set if the distances are estimates from qbit storage.
          type: boolean
        method:
          description: How the hits were found; for a hybrid search, the methods of both halves.
          type: string
        rows_read:
          format: int64
          type: integer
        took_ms:
          format: double
          type: number
      required:
        - took_ms
        - method
        - rows_read
        - bytes_read
      type: object
    Trial:
      additionalProperties: false
      properties:
        bytes_read:
          description: By the mean search.
          format: int64
          type: integer
        bytes_stored:
          description: For each row, of all that this way needs.
          format: int64
          type: integer
        ddl:
          description: The same, as part of a CREATE TABLE.
          type: string
        field:
          $ref: "#/components/schemas/FieldSpec"
          description: The definition of a field that is searched this way.
        method:
          description: What the last search reported in its stats.
          type: string
        ms:
          description: The median time of a search.
          format: double
          type: number
        name:
          type: string
        queries:
          description: Fewer than were given, if they took long.
          format: int64
          type: integer
        recall:
          description: The mean share of the true neighbours that was found.
          format: double
          type: number
        search:
          $ref: "#/components/schemas/Precisions"
          description: The options of such a search.
      required:
        - name
        - recall
        - ms
        - bytes_read
        - bytes_stored
        - method
        - queries
        - field
        - ddl
        - search
      type: object
    Written:
      additionalProperties: false
      properties:
        deleted:
          description: The documents that replace matched.
          format: int64
          type: integer
        first_id:
          description: The key of the first row, if the rows were numbered.
        upserted:
          format: int64
          type: integer
      required:
        - upserted
      type: object
  securitySchemes:
    basic:
      scheme: basic
      type: http
    bearer:
      description: A user's password.
      scheme: bearer
      type: http
info:
  description: Collections of documents, and vector and text search over them. Integers are accepted as numbers or strings, and those beyond 2^53 are written as strings.
  title: searchd
  version: "1"
openapi: 3.1.0
paths:
  /v1/collections:
    get:
      operationId: listCollections
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/CollectionList"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error
      summary: List the collections of every database
  /v1/collections/{name}:
    delete:
      operationId: deleteCollection
      parameters:
        - description: The collection, or database.collection.
          in: path
          name: name
          required: true
          schema:
            type: string
      responses:
        "204":
          description: No Content
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error
      summary: Delete a collection
    get:
      operationId: getCollection
      parameters:
        - description: The collection, or database.collection.
          in: path
          name: name
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Info"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error
      summary: Get a collection's fields, size and indexes
    put:
      operationId: createCollection
      parameters:
        - description: The collection, or database.collection.
          in: path
          name: name
          required: true
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Definition"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Info"
          description: OK
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Info"
          description: Created
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error
      summary: Create a collection, unless it exists with this definition
  /v1/collections/{name}/delete:
    post:
      operationId: deleteDocuments
      parameters:
        - description: The collection, or database.collection.
          in: path
          name: name
          required: true
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Deletion"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Deleted"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error
      summary: Delete the documents that match a filter
  /v1/collections/{name}/documents:
    post:
      operationId: upsertDocuments
      parameters:
        - description: The collection, or database.collection.
          in: path
          name: name
          required: true
          schema:
            type: string
        - description: Numbers rows that have no key, from this integer or, with auto, from after the largest key.
          in: query
          name: first_id
          schema:
            type: string
        - description: The field that an npy or fvecs file fills, if there are several.
          in: query
          name: vector_field
          schema:
            type: string
        - description: "true or false: whether CSV or TSV has a row of names. By default it is recognised by the names."
          in: query
          name: header
          schema:
            type: string
        - description: "true or false: whether a backslash in TSV starts an escape. Needed only if the file leaves that unclear."
          in: query
          name: escapes
          schema:
            type: string
        - description: "A filter as JSON: the documents to delete in the same commit."
          in: query
          name: replace
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Documents"
          application/vnd.apache.arrow.file:
            schema:
              contentMediaType: application/octet-stream
              format: binary
              type: string
          application/vnd.apache.arrow.stream:
            schema:
              contentMediaType: application/octet-stream
              format: binary
              type: string
          application/vnd.apache.parquet:
            schema:
              contentMediaType: application/octet-stream
              format: binary
              type: string
          application/x-bvecs:
            schema:
              contentMediaType: application/octet-stream
              format: binary
              type: string
          application/x-fvecs:
            schema:
              contentMediaType: application/octet-stream
              format: binary
              type: string
          application/x-ndjson:
            schema:
              contentMediaType: application/octet-stream
              format: binary
              type: string
          application/x-npy:
            schema:
              contentMediaType: application/octet-stream
              format: binary
              type: string
          text/csv:
            schema:
              contentMediaType: application/octet-stream
              format: binary
              type: string
          text/tab-separated-values:
            schema:
              contentMediaType: application/octet-stream
              format: binary
              type: string
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Written"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error
      summary: Add or replace documents, all or none
  /v1/collections/{name}/documents/{id}:
    delete:
      operationId: deleteDocument
      parameters:
        - description: The collection, or database.collection.
          in: path
          name: name
          required: true
          schema:
            type: string
        - description: The document's key.
          in: path
          name: id
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Deleted"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error
      summary: Delete a document, if it exists
    get:
      operationId: getDocument
      parameters:
        - description: The collection, or database.collection.
          in: path
          name: name
          required: true
          schema:
            type: string
        - description: The document's key.
          in: path
          name: id
          required: true
          schema:
            type: string
      responses:
        "200":
          content:
            application/json:
              schema:
                additionalProperties: {}
                type: object
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error
      summary: Get a document
  /v1/collections/{name}/recall:
    post:
      operationId: measureRecall
      parameters:
        - description: The collection, or database.collection.
          in: path
          name: name
          required: true
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/RecallRequest"
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/RecallReport"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error
      summary: Compare the recall, speed and size of the ways to search a vector field
  /v1/collections/{name}/search:
    post:
      operationId: search
      parameters:
        - description: The collection, or database.collection.
          in: path
          name: name
          required: true
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Search"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/SearchResult"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error
      summary: Search a collection
  /v1/collections/{name}/search/batch:
    post:
      operationId: searchBatch
      parameters:
        - description: The collection, or database.collection.
          in: path
          name: name
          required: true
          schema:
            type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Batch"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/BatchResult"
          description: OK
        default:
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
          description: An error
      summary: Run several searches in parallel
security:
  - {}
  - bearer: []
  - basic: []
