"""What differs between databases: catalogues, types, bulk transfer and a few statements."""

import sqlalchemy as sa

from dqkit.io.database.dialects.base import Dialect
from dqkit.io.database.dialects.mysql import MySQL
from dqkit.io.database.dialects.postgres import Postgres
from dqkit.io.database.dialects.sqlite import SQLite

__all__ = ["Dialect", "dialect_class", "dialect_of"]

_DIALECTS: dict[str, type[Dialect]] = {"postgresql": Postgres, "mysql": MySQL, "sqlite": SQLite}


def dialect_class(backend: str) -> type[Dialect]:
    return _DIALECTS.get(backend, Dialect)


def dialect_of(connection: sa.Connection) -> Dialect:
    return dialect_class(connection.dialect.name)(connection)
