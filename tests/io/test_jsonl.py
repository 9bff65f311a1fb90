import pytest

from dqkit.errors import ReadError
from dqkit.frames import ROW
from dqkit.io import jsonl, open_source


@pytest.mark.parametrize(("block", "kept"), [(5, 0), (40, 10**6), (10**6, 10**6)])
def test_values_stay_as_typed(saved, monkeypatch, block, kept):
    monkeypatch.setattr(jsonl, "BLOCK_BYTES", block)
    monkeypatch.setattr(jsonl, "KEPT_BYTES", kept)
    path = saved(
        '\ufeff{"a": 1.10, "b": 123456789012345678901234567890}\r\n\n'
        '{"b": true, "a": ""}\n'
        '{"a": "\\ud83d", "b": 1}\n'
        '{"a": {"x": [1.50, "é", null]}, "*": "late"}',
        "a.jsonl",
    )
    source = open_source(path)
    for _ in range(2):
        assert source.collect().drop(ROW).to_dict(as_series=False) == {
            "a": ["1.10", None, "\\ud83d", '{"x": [1.50, "é", null]}'],
            "b": ["123456789012345678901234567890", "true", "1", None],
            "*": [None, None, None, "late"],
        }


@pytest.mark.parametrize(
    "line", ['{"a": 1', "[1]", '{"a": 1, "a": 2}', '{"a": 1},{"a": 2}', '{"a":' * 5000]
)
def test_a_bad_line_is_named(saved, line):
    with pytest.raises(ReadError, match="line 3: this is not a JSON record"):
        open_source(saved('{"a": 1}\n\n' + line + "\n", "a.jsonl"))
