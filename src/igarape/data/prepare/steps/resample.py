"""The step that summarises rows by period."""

from typing import TYPE_CHECKING

from igarape.data.prepare.periodic import Periodic

if TYPE_CHECKING:
    from igarape.data.prepare.context import StepContext


class Resample(Periodic):
    """One row for each period and series, stamped with the period's start. Other columns are dropped."""

    key = "resample"

    def apply(self, work: "StepContext") -> None:
        from igarape.data.prepare.resampling import conclude_events, resample_readings, summarise_events

        if self.counts_events:
            conclude_events(self, work, [summarise_events(self, work)])
        else:
            resample_readings(self, work)
