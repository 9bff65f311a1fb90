"""Files, frames and databases, to and from Polars."""
