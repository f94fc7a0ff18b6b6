"""New columns from expressions."""

from typing import TYPE_CHECKING, Annotated

from pydantic import WithJsonSchema

from igarape.core.names import find_column
from igarape.core.settings import Column
from igarape.core.text import text
from igarape.data.prepare.action import Plain, names_in

if TYPE_CHECKING:
    from igarape.data.prepare.context import StepContext

Expression = Annotated[Column, WithJsonSchema({"type": ["string", "number"]})]


class Derive(Plain[dict[Column, Expression]]):
    """Columns and the SQL expression that gives each, in order. An existing column is replaced."""

    key = "derive"
    row_wise = True

    def makes(self) -> dict[str, list[str]]:
        return {name: names_in(expression) for name, expression in self.root.items()}

    def apply(self, work: "StepContext") -> None:
        from igarape.data.prepare.expressions import evaluate

        new = sum(find_column(name, work.table.columns) is None for name in self.root)
        work.require_room_to_add(new, 0, text("Derive fewer columns"))
        for name, expression in self.root.items():
            with work.making(name):
                work.put(name, evaluate(expression, work, name))
