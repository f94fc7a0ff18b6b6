import shlex

import mslex
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from igarape.core.shell import command_line


@pytest.mark.parametrize(("platform", "split"), [("win32", mslex.split), ("linux", shlex.split)])
@given(words=st.lists(st.text("aç '\"\\/%&^()$;,=*", max_size=6), min_size=1, max_size=3))
@example(words=["C:\\a b\\", "%PATH%", "a&b"])
def test_the_shell_reads_back_the_same_words(platform, split, words):
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr("sys.platform", platform)
        line = command_line("igarape", *words)
    assert split(line) == ["igarape", *words]


def test_usual_names_are_written_as_every_shell_reads_them():
    assert command_line("run", "studies/ação.yaml", "d'água (1).yaml", ".[dask]") == (
        'run studies/ação.yaml "d\'água (1).yaml" ".[dask]"'
    )
