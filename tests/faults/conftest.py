from functools import partial

import pytest
from faults.lab import Lab


@pytest.fixture
def lab(tmp_path):
    return partial(Lab, tmp_path)
