import pandas as pd
import pytest

import dqkit

COLUMNS = ["activity_id", "name", "street", "city", "state", "zip"]
USUAL = ["410 Summit Ave", "Saint Paul", "MN", "55102"]


@pytest.fixture(params=["sqlite", "postgres"])
def url(request):
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
def registry(url):
    """On SQLite and on PostgreSQL."""
    return dqkit.Registry(url)


@pytest.fixture
def local(sqlite_url):
    """For what does not depend on the database."""
    return dqkit.Registry(sqlite_url)


@pytest.fixture(scope="session")
def batch():
    """Makes a table from lines such as `a|Acme|1 Main St`. What is left out is at one address."""

    def make(*lines):
        rows = [line.split("|") for line in lines]
        return pd.DataFrame([row + USUAL[len(row) - 2 :] for row in rows], columns=COLUMNS)

    return make


@pytest.fixture(scope="session")
def groups():
    """A registry's activity ids by company, as `a b, c`."""

    def find(registry):
        ids = registry.activities().groupby("company_id")["activity_id"]
        return ", ".join(sorted(" ".join(sorted(each)) for _, each in ids))

    return find


@pytest.fixture(scope="session")
def contents():
    """Every row of every table at a URL."""
    from dqkit.io.database import Database
    from dqkit.registry.schema import metadata

    def read(url):
        with Database(url).reading() as connection:
            tables = metadata.tables.items()
            return {name: sorted(map(str, connection.execute(t.select()))) for name, t in tables}

    return read
