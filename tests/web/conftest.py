import pytest

from tests.web.site import Site


@pytest.fixture
def serve(tmp_path, opened):
    """Sites that one test starts share their database."""
    return lambda **settings: opened(Site(tmp_path, **settings))


@pytest.fixture
def site(serve):
    return serve()
