"""The Prefect tasks, a file for each stage and one for downloading. `flows/study.py` calls them in order."""

from igarape.tasks.download import download
from igarape.tasks.evaluate import evaluate
from igarape.tasks.features import features
from igarape.tasks.ingest import ingest
from igarape.tasks.log import log
from igarape.tasks.prepare import prepare
from igarape.tasks.split import split
from igarape.tasks.train import train
from igarape.tasks.validate import validate

__all__ = ["download", "evaluate", "features", "ingest", "log", "prepare", "split", "train", "validate"]

IN_ORDER = [task.code for task in (ingest, validate, prepare, split, features, train, evaluate, log)]
