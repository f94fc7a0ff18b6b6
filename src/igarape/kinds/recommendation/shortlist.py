"""The items that a user is likeliest to pick.

The highest estimated ratings often belong to obscure items that the user would never come across, so lists ranked by
rating alone tend to lose to plain popularity. Ranking only the likely picks mends that.
"""

from dataclasses import dataclass, replace

import numpy as np

from igarape.kinds.recommendation.als import fit_als
from igarape.kinds.recommendation.factors import Factors
from igarape.kinds.recommendation.interactions import Interactions
from igarape.storage.codec import stored


@stored("shortlist")
@dataclass
class Shortlist:
    picks: Factors
    size: int


def fit_picks(data: Interactions, seed: int) -> Factors:
    """Fit small latent factors to who had which item, whatever they thought of it."""
    events = replace(data, values=np.ones(len(data)), rated=False)
    # The penalty stays well under the size of the main pattern, which it would otherwise erase from a small table.
    penalty = min(15, 0.2 * len(data) / np.sqrt(np.prod(data.shape, dtype=float)))
    return fit_als(events, seed, factors=16, sweeps=4, confidence=2, penalty=penalty)
