"""Seeded histories that use every operation and facet, on small tables of awkward cells."""

from dqkit.openrefine.client import ALL_ROWS

CELLS = ["", "", "", " ", "a", "a", "A", "b", " b ", "a;b", "b; c;;", "É-x", "7", "007", "2.50"]
CELLS += ["-3", "12", "true", "2021-03-04", "3/4/99", "x y", "z_1"]
EXPRESSIONS = [
    "value",
    "value.trim()",
    "value.toUppercase()",
    "value.trim().toLowercase()",
    "value.toTitlecase()",
    "value.replace('a', '')",
    "value.replace(/[;\\s]+/, ' ').trim()",
    "value.replace(/(\\d)(\\d)/, '$2$$1'.replace('$$', '$'))",
    "value.replace(/(\\w)\\W/i, '<$1>')",
    "value.toNumber()",
    "value.toNumber()",
    "value.toDate()",
    "value.toString()",
    "value * 2",
    "value + 1",
    "value + '!'",
    "value + OTHER",
    "value.trim() + '-' + OTHER.toUppercase()",
    "coalesce(value, OTHER, 'none')",
    "if(isBlank(value), OTHER, value)",
    "if(value == 'a', 'yes', '')",
    "if(OTHER.trim() != 'b', value, null)",
    "if(value.contains('a'), 'has', OTHER)",
    "if(value.startsWith('a'), 'starts', value)",
    "if(or(isNull(value), row.starred), 'marked', value)",
    "value.split(';')[1]",
    "value.length() > 1",
    "type(value)",
    "''",
    "'k'",
    "null",
    "rowIndex",
    "row.record.index + ':' + row.record.cells[columnName].value.join('|')",
    "facetCount(value, 'value', columnName)",
    "row.columnNames.join('')",
    "row.flagged",
]
FACETS = ["value", "value", "isBlank(value)", "value.trim()", "value.split(';')", "row.starred"]
FACETS += ["row.flagged", "value.toNumber()", "value.contains('a')", "isNull(value).toString()"]
FACETS += ["facetCount(value, 'value', columnName) > 1", "value == OTHER", "rowIndex % 2"]


def table(rng):
    return [["k", "p", "q", "r"], *([*rng.choices(CELLS, k=4)] for _ in range(14))]


def _flip(rng, *names):
    return {name: rng.random() < 0.4 for name in names}


def _grel(rng, choices, names):
    return "grel:" + rng.choice(choices).replace("OTHER", f"cells[{rng.choice(names)!r}].value")


def _facet(rng, names):
    kind = rng.choice(["list", "list", "list", "text", "range", "timerange"])
    facet = {"type": kind, "name": "facet", "columnName": rng.choice(names)}
    facet |= _flip(rng, "selectBlank", "selectError")
    if kind == "list":
        picked = rng.sample(
            ["a", "b", "7", 7, 1, True, True, False, "true", "A"], rng.randint(0, 4)
        )
        selection = [{"v": {"v": value, "l": str(value)}} for value in picked]
        facet |= {"expression": _grel(rng, FACETS, names), "selection": selection}
        return facet | _flip(rng, "invert")
    if kind == "text":
        query = {"query": rng.choice(["a", "A", "^\\d+$", " ", "[ab]", "^", ".", ""])}
        mode = {"mode": rng.choice(["text", "regex"])}
        return facet | query | mode | _flip(rng, "invert", "caseSensitive")
    if kind == "range":
        facet |= {"expression": rng.choice(["value", "value.toNumber()"]), "from": 0, "to": 12}
        return facet | {"selectNumeric": True} | _flip(rng, "selectNonNumeric")
    facet |= {"expression": rng.choice(["value", "value.toDate()"]), "from": 1e12, "to": 2e12}
    return facet | {"selectTime": True} | _flip(rng, "selectNonTime")


def _splitting(rng):
    if rng.random() < 0.25:
        return {"mode": "lengths", "fieldLengths": [1, 2]}
    separator, regex = rng.choice([(";", False), (" ", False), ("[-;]\\s*", True), ("0", False)])
    return {"mode": "separator", "separator": separator, "regex": regex}


def _criterion(rng, names):
    blanks, errors = rng.choice([(2, 1), (1, 2), (-1, 1), (-2, -1), (1, -1)])
    kind = rng.choice(["string", "string", "number", "date", "boolean"])
    criterion = {"column": rng.choice(names), "valueType": kind} | _flip(rng, "reverse")
    return criterion | {"blankPosition": blanks, "errorPosition": errors}


def operation(rng, names, fresh):
    """One operation that OpenRefine accepts on a table with these columns."""
    column, other = rng.sample(names, 2)
    mode = rng.choice(["row-based", "row-based", "row-based", "record-based"])
    facets = [_facet(rng, names) for _ in range(rng.choice([0, 0, 0, 1, 1, 2]))]
    engine = {"engineConfig": {"facets": facets, "mode": mode}}
    on = engine | {"columnName": column}
    grel = {"expression": _grel(rng, EXPRESSIONS, names)}
    grel |= {"onError": rng.choice(["keep-original", "set-to-blank"])}
    edits = [
        {
            "from": rng.sample(CELLS[2:], rng.randint(1, 3)),
            "to": rng.choice(["m", "a", "", 5, True]),
        }
        | _flip(rng, "fromBlank")
        for _ in range(2)
    ]
    into = rng.choice([{"combinedColumnName": fresh}, {"keyColumnName": fresh}])
    into |= {"valueColumnName": fresh + "v", "separator": ":"}
    records = {"columnName": column, "keyColumnName": names[0]}
    removal = {"engineConfig": {"facets": [_facet(rng, names), *facets], "mode": mode}}
    choices = [
        *[("text-transform", on | grel | {"repeat": rng.random() < 0.1, "repeatCount": 2})] * 7,
        *[("mass-edit", on | {"expression": "value", "edits": edits})] * 2,
        *[
            (
                "column-addition",
                engine
                | grel
                | {"baseColumnName": column, "newColumnName": fresh}
                | {"columnInsertIndex": rng.randint(0, len(names))},
            )
        ]
        * 4,
        ("column-rename", {"oldColumnName": column, "newColumnName": fresh}),
        ("column-removal", {"columnName": column}),
        ("column-move", {"columnName": column, "index": rng.randrange(len(names))}),
        ("column-reorder", {"columnNames": rng.sample(names, max(2, len(names) - 1))}),
        (
            "column-split",
            on
            | _splitting(rng)
            | _flip(rng, "guessCellType", "removeOriginalColumn")
            | {"maxColumns": rng.choice([0, 2])},
        ),
        ("row-removal", removal),
        ("row-star", engine | {"starred": rng.random() < 0.8}),
        ("row-flag", engine | {"flagged": rng.random() < 0.8}),
        ("fill-down", on),
        ("blank-down", on),
        (
            "row-reorder",
            {"mode": mode, "sorting": {"criteria": [_criterion(rng, names) for _ in "ab"]}},
        ),
        ("multivalued-cell-split", records | _splitting(rng)),
        ("multivalued-cell-join", records | {"separator": "|"}),
        (
            "transpose-columns-into-rows",
            {
                "startColumnName": column,
                "columnCount": rng.choice([-1, 1, 2][: len(names) - names.index(column) + 1]),
            }
            | into
            | _flip(rng, "ignoreBlankCells", "fillDown", "prependColumnName"),
        ),
        ("transpose-rows-into-columns", {"columnName": column, "rowCount": rng.choice([2, 3])}),
        (
            "key-value-columnize",
            {"keyColumnName": column, "valueColumnName": other}
            | {
                "noteColumnName": rng.choice(
                    [name for name in [*names, ""] if name not in (column, other)]
                )
            },
        ),
    ]
    kind, fields = rng.choice(choices)
    return {"op": f"core/{kind}", **fields}


def history(rng, project, length):
    """Operations that are applied to a live project as they are drawn."""
    operations = []
    while len(operations) < length and len(names := project.columns()) > 1:
        drawn = [operation(rng, names, f"n{len(operations)}")]
        if "noteColumnName" in drawn[0]:  # In dqkit, white space alone cannot name a column.
            trim = {"op": "core/text-transform", "expression": "value.trim()"}
            on = {"columnName": drawn[0]["keyColumnName"], "engineConfig": ALL_ROWS}
            drawn.insert(0, trim | on | {"onError": "keep-original"})
        project.apply(drawn)
        operations += drawn
    return operations
