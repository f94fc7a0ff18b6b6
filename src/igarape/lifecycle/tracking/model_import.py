"""Saved in each model as `code/igarape.py`. Importing it gives the installed Igarapé, else the one in `igarape.zip`.

MLflow puts a model's `code` folder first on `sys.path`. A package there would hide the installed one from the rest
of the program, and from the processes that it starts.
"""

import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

if __name__ == "igarape":
    folder = Path(__file__).parent.resolve()
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != folder]
    del sys.modules[__name__]
    installed = find_spec(__name__)
    if installed is None or installed.origin is None:  # a mere folder of that name has no origin
        sys.path.append(str(folder / "igarape.zip"))
    import_module(__name__)  # an import gives whatever is in `sys.modules` when it ends
