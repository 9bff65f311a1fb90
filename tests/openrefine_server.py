"""One real OpenRefine for all the tests that need it."""

import pytest


@pytest.fixture(scope="session")
def openrefine():
    """A running `OpenRefine`. Its `url` serves the calls that take one."""
    from dqkit.openrefine.errors import OpenRefineError
    from dqkit.openrefine.server import connect, find_home

    try:
        find_home()
    except OpenRefineError as error:
        pytest.skip(str(error))
    with connect(heap="1g") as refine:
        yield refine
