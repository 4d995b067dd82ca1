"""pyarrow's client against searchd's Flight port, and searchd's client against pyarrow's server."""

import os
import ssl
import subprocess
import urllib.request
from types import SimpleNamespace

import pyarrow as pa
import pytest
from pyarrow import flight

PASSWORD = "open-sesame"
ROWS = pa.table(
    {"id": pa.array([1, 2], pa.uint64()), "body": ["a red hat", None], "v": [[0.5, 1.0], []]}
)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    cert, key = folder / "cert.pem", folder / "key.pem"
    subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    openssl = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-out",
        cert,
        "-keyout",
        key,
        *subject,
    ]
    subprocess.run(openssl, check=True, capture_output=True)
    command = ["searchd", "serve", "--data", folder / "data", "--tls-cert", cert, "--tls-key", key]
    command += [
        "--listen",
        "127.0.0.1:0",
        "--flight-listen",
        "127.0.0.1:0",
        "--allow-host",
        "127.0.0.1",
    ]
    environment = os.environ | {"SEARCHD_PASSWORD": PASSWORD}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            url, address = (process.stdout.readline().split()[-1] for _ in range(2))

            def sql(statement):
                request = urllib.request.Request(
                    url, statement.encode(), {"X-ClickHouse-Key": PASSWORD}
                )
                with urllib.request.urlopen(
                    request, context=ssl.create_default_context(cafile=cert)
                ) as answer:
                    return answer.read().decode().strip()

            with flight.connect(
                f"grpc+tls://{address}", tls_root_certs=cert.read_bytes()
            ) as client:
                options = flight.FlightCallOptions(
                    headers=[client.authenticate_basic_token("default", PASSWORD)]
                )
                yield SimpleNamespace(client=client, options=options, sql=sql, address=address)
        finally:
            process.terminate()
    assert process.returncode == 0


def put(server, name, table):
    writer, _ = server.client.do_put(
        flight.FlightDescriptor.for_path(name), table.schema, server.options
    )
    with writer:
        writer.write_table(table, max_chunksize=1)


def get(server, query):
    return server.client.do_get(flight.Ticket(query), server.options).read_all()


def test_upload_list_and_read(server):
    server.sql(
        "CREATE TABLE notes (id UInt64, body Nullable(String), v Array(Float32)) ORDER BY id"
    )
    put(server, "notes", ROWS)
    [info] = [
        f
        for f in server.client.list_flights(options=server.options)
        if f.descriptor.path == [b"notes"]
    ]
    table = server.client.do_get(info.endpoints[0].ticket, server.options).read_all()
    assert table.to_pylist() == ROWS.to_pylist()
    assert (
        table.schema
        == info.schema
        == server.client.get_schema(info.descriptor, server.options).schema
    )


def test_queries(server):
    query = flight.FlightDescriptor.for_command(
        "SELECT number, toString(number) AS s FROM numbers(1000000)"
    )
    [endpoint] = server.client.get_flight_info(query, server.options).endpoints
    table = server.client.do_get(endpoint.ticket, server.options).read_all()
    table.validate(full=True)
    assert (table.num_rows, table["s"][-1].as_py()) == (1_000_000, "999999")
    assert get(server, "SELECT 1 AS one WHERE 0").column_names == ["one"]
    with pytest.raises(pa.ArrowInvalid, match="late"):
        get(server, "SELECT throwIf(number = 900000, 'late') FROM numbers(1000000)")


def test_bad_upload_inserts_nothing(server):
    server.sql("CREATE TABLE small (n UInt8) ORDER BY n")
    with pytest.raises(pa.ArrowInvalid, match="300"):
        put(server, "small", pa.table({"n": [1, 2, 300]}))
    assert server.sql("SELECT count() FROM small") == "0"


def test_strangers_are_refused(server):
    with pytest.raises(flight.FlightUnauthenticatedError):
        server.client.authenticate_basic_token("default", "wrong")
    with pytest.raises(flight.FlightUnauthenticatedError):
        server.client.do_get(flight.Ticket("SELECT 1")).read_all()
    with (
        flight.connect(f"grpc://{server.address}") as plain,
        pytest.raises(flight.FlightUnavailableError),
    ):
        list(plain.list_flights(options=server.options))


def test_no_public_port_without_a_password(tmp_path):
    command = [
        "searchd",
        "serve",
        "--data",
        tmp_path,
        "--listen",
        "127.0.0.1:0",
        "--flight-listen",
        "0.0.0.0:0",
    ]
    assert (
        "needs a password"
        in subprocess.run(command, capture_output=True, text=True, check=False, timeout=30).stderr
    )


class TwoEndpoints(flight.FlightServerBase):
    def get_flight_info(self, _context, descriptor):
        return flight.FlightInfo(
            ROWS.schema, descriptor, [flight.FlightEndpoint(row, []) for row in "01"]
        )

    def do_get(self, _context, ticket):
        return flight.RecordBatchStream(ROWS.slice(int(ticket.ticket), 1))

    def do_put(self, _context, _descriptor, reader, _writer):
        self.received = reader.read_all()


def test_client_against_pyarrow(server):
    with TwoEndpoints("grpc://127.0.0.1:0") as peer:
        dataset = f"arrowFlight('127.0.0.1:{peer.port}', 'notes')"
        server.sql(f"INSERT INTO FUNCTION {dataset} SELECT * FROM {dataset}")
        assert peer.received.to_pylist() == ROWS.to_pylist()
