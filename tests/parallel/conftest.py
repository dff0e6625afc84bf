import pytest

from tests.parallel.crew import Crew


@pytest.fixture(scope="module")
def crew(shallow_model):
    """Ranks take long to start, so a module's tests share those of each size."""
    crews = {}

    def of(ranks):
        if ranks not in crews:
            for other in crews.values():
                other.close()
            crews.clear()
            crews[ranks] = Crew(ranks, shallow_model)
        return crews[ranks]

    yield of
    for each in crews.values():
        each.close()
