"""What every test run shares."""

import pytest


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Neither read the user's cached features nor add to them."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SIDLIB_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("SIDLIB_CACHE_MB", raising=False)
        yield
