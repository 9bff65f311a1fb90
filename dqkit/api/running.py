"""`dqkit.clean`: the one path that Python, the command line and the notebooks take."""

import os
from collections.abc import Callable, Mapping
from typing import Any

from dqkit.api.result import Result
from dqkit.api.saving import stream_to_folder
from dqkit.engine.preparing import plan_run
from dqkit.engine.running import run_in_memory
from dqkit.engine.sample import Sample
from dqkit.errors import DqkitError, RulesError
from dqkit.io import ReadOptions, Source, open_source
from dqkit.rules import Rules
from dqkit.rules.scope import Scope

RulesLike = Rules | str | os.PathLike[str]


def clean(
    table: Any,
    rules: RulesLike,
    params: Mapping[str, Any] | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    format: str = "csv",
    report: bool = True,
    engine: str = "local",
    sample: int | None = None,
    read: Mapping[str, Any] | None = None,
    tables: Mapping[str, Any] | None = None,
    functions: Mapping[str, Callable[..., Any]] | None = None,
    history: str | os.PathLike[str] | None = None,
    job: str | None = None,
    **read_options: Any,
) -> Result:
    """Run rules on a frame, a file, a folder, a glob or a database table.

        result = dqkit.clean("videos.csv", "rules/videos.yml", {"year": 2017})

    With `out`, rows stream into that run folder, in `format` (csv, parquet or xlsx).
    `sample` tries the rules on the first rows only, and writes nothing. `tables` and `functions`
    are what `lookup` and `python` steps may name. The options of `dqkit.read`, given one by one
    or together as `read`, override the rule file's `read` section. `history` is a file or URL
    in which the run is recorded, as one of the series `job`.
    """
    rules = as_rules(rules)
    if engine != "local":
        raise DqkitError(f'There is no engine "{engine}".')
    source = open_for(rules, table, {**(read or {}), **read_options})
    if sample is not None:
        source = Sample(source, sample)
    plan = plan_run(rules, source.empty(), Scope(params or {}, tables=tables, functions=functions))
    if out is None or sample is not None:
        result = Result(run_in_memory(plan, source), source.index)
    else:
        result = Result(stream_to_folder(plan, source, out, format, report), source.index, out)
    result.is_sample = sample is not None
    if history and sample is None:
        from dqkit.api.history import record

        result.drift = record(history, job, result.run, source)
    return result


def as_rules(rules: RulesLike) -> Rules:
    """Rules, not yet checked, so that their faults come together with those of the columns."""
    if isinstance(rules, Rules):
        return rules
    if not isinstance(rules, str | os.PathLike):
        raise DqkitError(
            f"Rules are a path or a dqkit.Rules, not a {type(rules).__name__}. "
            "dqkit.Rules.of(steps) makes them from a list."
        )
    return Rules.load(rules, check=False)


def open_for(rules: Rules, table: Any, options: Mapping[str, Any]) -> Source:
    """Open a table as the rule file's `read` section says, unless `options` say otherwise."""
    written = rules.section("read")
    written = written if isinstance(written, dict) else {}
    try:
        ReadOptions.parse(written)
        if "query" in written:
            raise DqkitError("a rule file runs no query. Pass it with the source instead.")
    except DqkitError as error:
        line = rules.document.starts["read",] + 1
        raise RulesError(f"{rules.label}, line {line}: {error}") from None
    given = {name: value for name, value in options.items() if value is not None}
    return open_source(table, **(written | given))
