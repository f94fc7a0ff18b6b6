from igarape.core.settings import Column, Settings
from igarape.data.prepare.action import Action


class Double(Action, Settings):
    """Twice a column."""

    key = "double"
    column: Column

    def apply(self, work):
        work.put(self.column, 2 * work.numbers(self.column))
