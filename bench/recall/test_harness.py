"""Checks the harness's own arithmetic: python -m unittest discover -s bench/recall."""

import socket
import tempfile
import unittest
from contextlib import closing
from pathlib import Path

import numpy as np

from compare import agreement, qps_at
from exact import BLOCK_ROWS, nearest
from measure import recall
from rawhttp import Connection, HTTPError
from results import Answer, Result, Results


class ScoringTest(unittest.TestCase):
    def test_nearest_agrees_with_sorting_every_row(self) -> None:
        random = np.random.default_rng(1)
        base = random.standard_normal((BLOCK_ROWS + 3, 8), np.float32)
        query = random.standard_normal(8, np.float32)
        for metric, distances in {
            "l2": np.linalg.norm(base - query, axis=1),
            "cosine": -(base @ query) / np.linalg.norm(base, axis=1),
        }.items():
            found = nearest(base, query[None], metric, 10)[0]
            self.assertEqual(found.tolist(), np.argsort(distances)[:10].tolist())

    def test_recall_ignores_repeats_and_padding(self) -> None:
        truth = np.array([[1, 2, 3], [4, -1, -1]], np.int32)
        self.assertEqual(recall([Answer([1, 1, 2]), Answer([4, -1])], truth, 2), 0.75)

    def test_speed_is_read_off_the_best_points(self) -> None:
        points = [(0.9, 400), (0.92, 50), (1.0, 100)]
        sweep = [Result(recall=r, qps=qps) for r, qps in points]
        self.assertEqual(qps_at(sweep, 0.5), 400)
        self.assertAlmostEqual(qps_at(sweep, 0.95) or 0, 200)
        self.assertIsNone(qps_at(sweep[:2], 0.95))

    def test_only_ties_with_the_last_row_count_as_the_same(self) -> None:
        theirs = [Answer([1, 2], [0.1, 0.2])]
        self.assertEqual(agreement([Answer([1, 3], [0.1, 0.2])], theirs), 1)
        self.assertEqual(agreement([Answer([1, 3], [0.1, 0.3])], theirs), 0.5)
        self.assertEqual(agreement([Answer([2, 2], [0.2, 0.2])], theirs), 0.5)


class ResultsTest(unittest.TestCase):
    def test_a_rerun_replaces_only_what_it_repeats(self) -> None:
        kept = [Result(engine="a", k=100), Result(engine="b", k=10)]
        results = Results(rows=[Result(engine="a", k=10), Result(engine="a", error="no"), *kept])
        rerun = Result(engine="a", k=10, answers=[Answer([1], [0.5], 8)])
        results.merge([rerun])
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "results.json")
            results.save(path)
            self.assertEqual(Results.load(path).rows, [*kept, rerun])


class ClientTest(unittest.TestCase):
    def test_reads_responses_in_turn(self) -> None:
        with (
            socket.create_server(("127.0.0.1", 0)) as listener,
            closing(Connection(listener.getsockname()[1])) as client,
            listener.accept()[0] as server,
        ):
            server.sendall(
                b"HTTP/1.1 200 OK\r\nX-Rows: 1\r\nContent-Length: 2\r\n\r\nab"
                b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
                b"1\r\nc\r\n2\r\nde\r\n0\r\n\r\n"
                b"HTTP/1.1 400 Bad Request\r\nContent-Length: 3\r\n\r\nwhy"
            )
            request = client.request("POST", "/", "SELECT 1", "text/plain")
            first = client.send(request)
            self.assertEqual((first.header("x-rows"), first.body), ("1", b"ab"))
            self.assertEqual(client.send(request).body, b"cde")
            with self.assertRaisesRegex(HTTPError, "400 why"):
                client.send(request)
