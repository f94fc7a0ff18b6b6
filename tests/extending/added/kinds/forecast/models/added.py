from igarape.kinds.forecast.models import ForecastModel


class RecentQuantiles(ForecastModel):
    """The quantiles of the last twenty values."""

    name = "added"

    def forecast(self, learnt, windows):
        import numpy as np

        quantiles = np.quantile(windows.raw[:, -20:], [0.1, 0.5, 0.9], axis=1).T
        return np.repeat(quantiles[:, None], windows.steps.shape[1], axis=1)
