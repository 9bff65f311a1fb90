"""Databases as sources and sinks, by SQLAlchemy URL."""

from dqkit.io.database.connection import Database, insert_frame
from dqkit.io.database.source import DatabaseSource
from dqkit.io.database.urls import notebook_url

__all__ = ["Database", "DatabaseSource", "insert_frame", "notebook_url"]
