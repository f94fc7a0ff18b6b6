from dataclasses import dataclass

from igarape.kinds.anomaly.models import DetectorModel
from igarape.storage.codec import stored


@stored("distance")
@dataclass
class Distance:
    centre: object

    def score(self, quantities, surprises):
        return self.oddness(quantities).sum(axis=1)

    def oddness(self, quantities):
        return (quantities - self.centre) ** 2


class FromTheMean(DetectorModel):
    """The distance from the mean row."""

    name = "added"
    gives_density = False

    def fit(self, quantities, surprises, seed):
        return Distance(quantities.mean(axis=0))
