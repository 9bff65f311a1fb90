"""Imports a history: the rules give OpenRefine's result, or the import says what stops it."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import ValidationError

from dqkit.engine.applying import guarded
from dqkit.errors import DqkitError
from dqkit.io import open_source, read_text
from dqkit.openrefine.errors import UntranslatableError
from dqkit.openrefine.importing.action import Action, Fact, facts_to_keep
from dqkit.openrefine.importing.exports import check_empty_lines, check_expected, empty_row_removal
from dqkit.openrefine.importing.operations import action_for
from dqkit.openrefine.importing.project import opening, read_rows
from dqkit.openrefine.importing.replay import Replay
from dqkit.openrefine.importing.selections import Json
from dqkit.openrefine.table import Table, is_helper
from dqkit.rules import Rules
from dqkit.rules.cells import frame_of
from dqkit.rules.file import MAX_BYTES

History = str | os.PathLike[str] | list[Json]


def import_openrefine(
    history: History,
    source: Any,
    *,
    expected: Any = None,
    trim: bool = False,
    guess_numbers: bool = False,
    **read_options: Any,
) -> Rules:
    """Rules that do to `source` exactly what an exported OpenRefine history does.

        dqkit.import_openrefine("history.json", "orders.csv").save("rules/orders.yml")

    A history does not record how its project was created. Say `trim` if white space was trimmed
    from cells, and `guess_numbers` if text was parsed into numbers. Given OpenRefine's export as
    `expected`, the rules must reproduce it. Other options are those of `dqkit.read`. If some
    operations cannot be translated, the error names each of them.
    """
    label, operations = _read_history(history)
    read = {name: value for name, value in read_options.items() if value is not None}
    read = ({} if "names" in read else {"header": True}) | read
    table = open_source(source, **read)
    rows = read_rows(table)
    actions, results = _rehearse(label, operations, opening(table, rows, trim, guess_numbers), rows)
    names = actions[-1].names
    check_empty_lines(table, rows, results[-1], names)
    replay = _simplify(actions, results, rows)
    if expected is not None:
        check_expected(frame_of(replay.rows, names), open_source(expected, header=True))
    return Rules.of(replay.steps, title="Imported from OpenRefine", read=read)


def _read_history(history: History) -> tuple[str, list[Any]]:
    if not isinstance(history, str | os.PathLike):
        return "The history", list(history)
    if not Path(history).is_file() or Path(history).stat().st_size > MAX_BYTES:
        raise DqkitError(f"{history}: there is no such file of at most {MAX_BYTES >> 20} MiB.")
    advice = "In OpenRefine, choose Undo / Redo, then Extract, and save all of that text."
    try:
        content = json.loads(read_text(Path(history)), strict=False)
    except (ValueError, RecursionError) as error:
        raise DqkitError(f"{history} is not JSON: {error}. {advice}") from None
    if isinstance(content, dict):
        content = [content] if "op" in content else content.get("entries")
    if not isinstance(content, list):
        raise DqkitError(f"{history} is not a list of operations. {advice}")
    return str(history), [e.get("operation", e) if isinstance(e, dict) else e for e in content]


def _rehearse(
    label: str, operations: list[Any], actions: list[Action], rows: pl.DataFrame
) -> tuple[list[Action], list[Replay]]:
    """Run each operation with every cell's type kept, as OpenRefine does."""
    results, refusals = [Replay(rows)], []
    for action in actions:
        results.append(results[-1].perform(action, None, None))

    def add(given: Any) -> None:
        names, replay = actions[-1].names, results[-1]
        action = _action(given, names, replay)
        tests_cells = action.tests_cells or (action.selection and action.selection.tests_cells)
        if tests_cells and any(each.hollows for each in actions):
            raise UntranslatableError(
                "after errors were set to blank, a cell differs from its value; add .value"
            )
        results.append(
            (replay.ordered(names) if action.by_position else replay).perform(action, None, None)
        )
        actions.append(action)

    for number, given in enumerate(operations, 1):
        try:
            add(given)
        except DqkitError as error:
            kind = given.get("op", given.get("description")) if isinstance(given, dict) else "?"
            refusals.append(f"  operation {number} ({kind}): {str(error).removesuffix('.')}.")
            with suppress(DqkitError):
                add(_stand_in(given, actions[-1].names))
    if refusals:
        heading = f"{label}: {len(refusals)} of {len(operations)} operations cannot be translated."
        advice = "Do these another way, or take them out of the history, and import again."
        raise UntranslatableError("\n".join([heading, *refusals, advice]))
    if removal := empty_row_removal(results[-1], actions[-1].names):
        add(removal)
    return actions, results[1:]


def _action(given: Any, names: list[str], replay: Replay) -> Action:
    if not isinstance(given, dict) or "op" not in given:
        raise UntranslatableError("it is no operation that can be repeated")
    try:
        action = action_for(given, names, Table(guarded(replay.rows)))
    except ValidationError as error:
        fault = error.errors()[0]
        raise UntranslatableError(
            str(fault.get("ctx", {}).get("error", "a setting is malformed"))
        ) from None
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise UntranslatableError(f"a setting is missing or malformed ({error})") from None
    if taken := [name for name in action.names if not isinstance(name, str) or is_helper(name)]:
        raise UntranslatableError(f'a column cannot be called "{taken[0]}"')
    return action


def _stand_in(given: Any, names: list[str]) -> Json:
    """An empty column for a refused one, so that later operations are judged on their own."""
    name = given.get("newColumnName") if isinstance(given, dict) else None
    return {
        "op": "core/column-addition",
        "baseColumnName": names[0],
        "newColumnName": name,
        "columnInsertIndex": len(names),
        "expression": "null",
    }


def _simplify(actions: list[Action], results: list[Replay], rows: pl.DataFrame) -> Replay:
    """The plainest steps for each action, checked against what its exact steps gave."""
    replay, known, names = Replay(rows), set[Fact](), actions[0].names
    for action, exact, kept in zip(actions, results, facts_to_keep(actions), strict=True):
        replay = replay.ordered(names) if action.by_position else replay
        names = action.names
        for allowed in known, None:
            with suppress(UntranslatableError):
                attempt = replay.perform(action, allowed, kept)
                if attempt.shown(names).equals(exact.shown(names)):
                    break
        else:
            return results[-1].keeping(actions[-1].names).ordered(actions[-1].names)
        replay, known = attempt, kept
    return replay.keeping(names).ordered(names)
