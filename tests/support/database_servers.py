"""Real PostgreSQL and MariaDB servers, each on a Unix socket in a temporary folder, with no TCP port.

The fixtures `postgresql` and `mariadb` give a test an empty database of its own. A server starts when the
first test asks for it, once in each process of pytest-xdist.
"""

import itertools
import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

_numbers = itertools.count(1)


@dataclass(frozen=True)
class PostgreSQL:
    """One database of the server whose socket is in `folder`."""

    folder: Path
    name: str = "postgres"
    dialect = "postgres"

    @property
    def url(self):
        return self.url_for("postgres")

    def url_for(self, login):
        """The URL for `user` or `user:password`. Every user but `postgres` needs a password."""
        return f"postgresql+psycopg://{login}@/{self.name}?host={self.folder}"

    def run(self, script):
        """Run a script in psql, and give the rows that it selects, with tabs between their values."""
        options = ["-XqAt", "--field-separator=\t", "--set=ON_ERROR_STOP=1"]
        return _output([_postgresql_program("psql"), *options, *self._address], script)

    def dump(self):
        return _output([_postgresql_program("pg_dump"), "--schema-only", *self._address])

    @property
    def _address(self):
        return [f"--host={self.folder}", "--port=5432", "--username=postgres", self.name]


@dataclass(frozen=True)
class MariaDB:
    """One database of the server whose socket is in `folder`."""

    folder: Path
    name: str = "mysql"
    dialect = "mysql"

    @property
    def url(self):
        return self.url_for("root")

    def url_for(self, login):
        """The URL for `user` or `user:password`."""
        return f"mysql+pymysql://{login}@/{self.name}?unix_socket={self.folder}/socket"

    def run(self, script):
        """Run a script in the client, and give the rows that it selects, with tabs between their values."""
        return _output(["mariadb", *self._address, "--batch", "--skip-column-names"], script)

    def dump(self):
        return _output(["mariadb-dump", *self._address, "--no-data", "--routines"])

    @property
    def _address(self):
        return ["--no-defaults", f"--socket={self.folder}/socket", "--user=root", self.name]


@pytest.fixture
def postgresql(postgresql_server):
    return _new_database(postgresql_server)


@pytest.fixture
def mariadb(mariadb_server):
    return _new_database(mariadb_server)


@pytest.fixture(scope="session")
def postgresql_server():
    with _server_folder() as (folder, account):
        data = folder / "data"
        initdb = [_postgresql_program("initdb"), "--no-sync", "--no-locale", "--encoding=UTF8"]
        _output([*initdb, "--username=postgres", data], cwd=folder, **account)
        (data / "pg_hba.conf").write_text("local all postgres trust\nlocal all all scram-sha-256\n")
        # The port only names the socket's file, since the server listens on no address.
        command = [_postgresql_program("postgres"), "-D", data, "-k", folder, "-h", "", "-p", "5432", "-F"]
        with _running(command, PostgreSQL(folder), account) as server:
            yield server


@pytest.fixture(scope="session")
def mariadb_server():
    with _server_folder() as (folder, account):
        options = [
            "--no-defaults",
            f"--datadir={folder}/data",
            f"--tmpdir={folder}",
            "--innodb-log-file-size=4M",
            "--innodb-flush-method=nosync",
            "--debug-no-sync",
        ]
        accounts = ["--auth-root-authentication-method=normal", "--skip-test-db", "--skip-name-resolve"]
        _output(["mariadb-install-db", *options, *accounts], cwd=folder, **account)
        command = ["/usr/sbin/mariadbd", *options, "--skip-networking", f"--socket={folder}/socket"]
        with _running([*command, "--character-set-server=utf8mb4"], MariaDB(folder), account) as server:
            yield server


def _new_database(server):
    name = f"db{next(_numbers)}"
    server.run(f"create database {name}")
    return type(server)(server.folder, name)


@contextmanager
def _server_folder():
    """A folder for a server, and the arguments that make `subprocess` run a program as its owner."""
    if os.environ.get("LINEAGEC_TEST_DATABASES") != "1":
        pytest.skip("set LINEAGEC_TEST_DATABASES=1 to run tests that start PostgreSQL and MariaDB")
    # The folders of pytest are too deep for a socket's path, and closed to other users.
    with tempfile.TemporaryDirectory(prefix="lineagec-") as folder:
        account = {}
        if os.geteuid() == 0:
            # Neither server runs as root.
            account = {"user": "nobody", "group": "nogroup", "extra_groups": []}
            shutil.chown(folder, "nobody")
        yield Path(folder), account


@contextmanager
def _running(command, server, account):
    log = server.folder / "log"
    with log.open("w") as stream:
        process = subprocess.Popen(command, stdout=stream, stderr=stream, cwd=server.folder, **account)
    try:
        deadline = time.monotonic() + 120
        while not _answers(server):
            assert process.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        yield server
    finally:
        # Both servers take this signal as an order to stop without waiting for their clients.
        process.send_signal(signal.SIGQUIT)
        process.wait()


def _answers(server):
    try:
        server.run("select 1")
    except ChildProcessError:
        return False
    return True


def _output(command, script="", **options):
    done = subprocess.run(command, input=script, capture_output=True, encoding="utf-8", **options)
    if done.returncode:
        raise ChildProcessError(f"{command[0]} failed: {done.stderr or done.stdout}")
    return done.stdout


def _postgresql_program(name):
    """Debian keeps the server's programs off the PATH, in a folder for each version."""
    return max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=name)
