from functools import cache
from pathlib import Path

import pytest

from trapbench.desks.loading import load_desk


@pytest.fixture(scope="session")
def shop_folder():
    return Path(__file__).parents[1] / "data" / "tiny-shop"


@pytest.fixture(scope="session")
def shop(shop_folder):
    return load_desk("retail", shop_folder)


@pytest.fixture(scope="package")
def load_once():
    return cache(load_desk)


@pytest.fixture
def original(shared_data, load_once):
    """τ²-bench's own desk of a domain."""
    return lambda domain: load_once(domain, shared_data / "tau2" / domain)
