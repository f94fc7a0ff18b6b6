"""The step that summarises rows by period."""

from typing import TYPE_CHECKING

from igarape.data.prepare.periodic import Periodic

if TYPE_CHECKING:
    from igarape.data.prepare.context import StepContext


class Resample(Periodic):
    """One row for each period and series, stamped with the period's start. Other columns are dropped."""

    key = "resample"

    def apply(self, work: "StepContext") -> None:
        from igarape.data.prepare.resampling import resample
        from igarape.data.prepare.timeline import Timeline

        rows = Timeline(self, work, [self.every], measured=False)
        resample(self, work, lambda made: [made(rows)])
