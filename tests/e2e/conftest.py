import pytest


@pytest.fixture(params=["cpu:0", pytest.param("cuda:0", marks=pytest.mark.gpu)])
def device(request):
    """One device of each kind, for what the two implement separately."""
    return request.param
