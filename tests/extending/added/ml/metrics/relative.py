from igarape.core.text import text
from igarape.ml.metrics import Metric

METRICS = [
    Metric("wape", text("WAPE"), False, ("regression",), lambda o: o.total(abs(o.errors)) / o.total(abs(o.actual)))
]
