"""Finds a step's class by its keyword."""

from importlib import import_module

from dqkit.errors import DqkitError, hint
from dqkit.rules.step import STEPS, Step

# Imported in this order, and only as far as a rule file needs, to keep start-up short.
FAMILIES = {
    "Checks": "dqkit.rules.steps.checks",
    "Values": "dqkit.rules.steps.values",
    "Numbers and types": "dqkit.rules.steps.numbers",
    "Patterns": "dqkit.rules.steps.patterns",
    "Dates": "dqkit.rules.steps.dates",
    "Text": "dqkit.rules.steps.text",
    "Mappings": "dqkit.rules.steps.mappings",
    "Columns": "dqkit.rules.steps.columns",
    "Rows": "dqkit.rules.steps.rows",
    "Merging": "dqkit.rules.steps.merging",
    "Companies": "dqkit.rules.steps.companies",
    "Misplaced values": "dqkit.rules.steps.placement",
    "Dependencies": "dqkit.rules.steps.dependencies",
    "The data dictionary": "dqkit.rules.steps.categories",
    "Names, addresses and phones": "dqkit.rules.steps.contacts",
    "Your own code": "dqkit.rules.steps.functions",
    "As in OpenRefine": "dqkit.openrefine.steps",
    "As in OpenRefine: rows and records": "dqkit.openrefine.table_steps",
}


def step_class(keyword: str) -> type[Step]:
    """The class of the step that a rule file calls `keyword`."""
    for module in FAMILIES.values():
        if keyword in STEPS:
            break
        import_module(module)
    if keyword not in STEPS:
        raise DqkitError(f'there is no step "{keyword}". {hint(keyword, STEPS)}')
    return STEPS[keyword]


def families() -> dict[str, list[type[Step]]]:
    """Every step, under its family's title."""
    for module in FAMILIES.values():
        import_module(module)
    return {
        title: [step for step in STEPS.values() if step.__module__ == module]
        for title, module in FAMILIES.items()
    }
