"""Run by Alembic, inside the transaction of whoever opened the registry."""

from alembic import context

from dqkit.registry.schema import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
