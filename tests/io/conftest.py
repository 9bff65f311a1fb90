import pytest

from dqkit.io.delimited import table


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes, and give the path."""

    def save(content, name="table.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(params=["exact", "fast"])
def either_reader(request, monkeypatch):
    """Small files go to the exact reader. The fast one must give the same."""
    monkeypatch.setattr(table, "FAST_BYTES", 0 if request.param == "fast" else 2**40)
