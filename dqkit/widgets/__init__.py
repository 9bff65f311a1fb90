"""The workbench and its panels. docs/workbench.md is the manual."""

from dqkit.widgets.workbench import Workbench

__all__ = ["Workbench"]
