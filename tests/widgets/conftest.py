import polars as pl
import pytest

import dqkit
from tests.widgets.analyst import Analyst


@pytest.fixture
def opened(tmp_path):
    """Opens a workbench on columns or on a source, at a tab, saving to rules.yml."""

    def open_at(tab, source=None, steps=(), /, **columns):
        if steps:
            dqkit.Rules.of(steps).save(tmp_path / "rules.yml")
        source = pl.DataFrame(columns) if source is None else source
        workbench = dqkit.Workbench(source, tmp_path / "rules.yml", out=tmp_path / "out")
        workbench.show("steps")
        return Analyst(workbench).tab(tab)

    return open_at
