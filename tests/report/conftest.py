import json

import pytest

from trapbench.analysis.results import gather
from trapbench.report.export import render


@pytest.fixture
def written():
    """The report of some made runs, as text."""
    return lambda *made, form="md", **options: render(gather([one.run for one in made]), form, **options)


@pytest.fixture
def report(written):
    """The JSON report of some made runs."""
    return lambda *made: json.loads(written(*made, form="json"))
