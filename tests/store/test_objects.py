import os
from functools import partial

import pytest

from igarape.errors import IgarapeError
from igarape.store.objects import dumps, loads


def test_a_foreign_function_is_refused_even_inside_a_trusted_partial():
    with pytest.raises(IgarapeError, match="basename"):
        loads(dumps(partial(os.path.basename)))
