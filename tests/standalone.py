"""Loading registered models where only their own requirements can be imported, without installing anything."""

import pickle
import subprocess
import sys
from importlib.metadata import distribution

from packaging.requirements import Requirement

PREDICT = """
import pickle, sys
from importlib.util import find_spec

assert not any(map(find_spec, ["igarape", "prefect", "great_expectations"]))
from mlflow import pyfunc

with open(sys.argv[1], "rb") as file:
    cases = pickle.load(file)
predictions = {folder: pyfunc.load_model(folder).predict(rows) for folder, rows in cases.items()}
assert "igarape.zip" in sys.modules["igarape"].__file__
with open(sys.argv[1], "wb") as file:
    pickle.dump(predictions, file)
"""


def closure(lines):
    """Return the installed distributions that pip would install for these requirements."""
    found, waiting = {}, [Requirement(line) for line in lines]
    while waiting:
        wanted = waiting.pop()
        for extra in ("", *wanted.extras):
            if (wanted.name, extra) not in found:
                installed = found[wanted.name, extra] = distribution(wanted.name)
                needs = map(Requirement, installed.requires or [])
                waiting += [need for need in needs if not need.marker or need.marker.evaluate({"extra": extra})]
    return found.values()


def predict_standalone(cases, scratch):
    """Return the predictions for `cases`, rows by model folder, from a Python with only what all of them require."""
    site = scratch / "site-packages"
    site.mkdir()
    required = set.intersection(*(set((folder / "requirements.txt").read_text().split()) for folder in cases))
    tops = {file.parts[0]: each for each in closure(required) for file in each.files}
    for top in tops.keys() - {"..", "__pycache__"}:
        (site / top).symlink_to(tops[top].locate_file(top))
    exchange = scratch / "cases.pickle"
    exchange.write_bytes(pickle.dumps({str(folder): rows for folder, rows in cases.items()}))
    script = f"import sys; sys.path.append({str(site)!r})\n{PREDICT}"
    done = subprocess.run([sys.executable, "-I", "-S", "-c", script, exchange], cwd=scratch, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return dict(zip(cases, pickle.loads(exchange.read_bytes()).values(), strict=True))
