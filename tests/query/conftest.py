import shutil

import pytest

from tests.support import model, posts_on, posts_over


def story():
    """Three subjects of 40 posts a day, a storm on days 4 and 5, and one post with no word."""
    storms = [post for day in (3, 4) for post in posts_on(day, subjects=["storm"], seed=1)]
    empty = {"id": "007", "time": "2021-03-02T05:00:00Z", "text": "https://example.org the"}
    return [*posts_over(5), *storms, empty]


@pytest.fixture(scope="package")
def state(tmp_path_factory):
    """Shared, so no test changes it."""
    return model(tmp_path_factory.mktemp("query") / "state", story(), "--local-topics", "4")


@pytest.fixture
def own_state(state, tmp_path):
    return shutil.copytree(state, tmp_path / "state")
