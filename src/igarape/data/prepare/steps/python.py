"""The step that runs a function of the user's."""

import posixpath
import traceback
from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator, JsonValue

from igarape.core.errors import listed, nearest
from igarape.core.settings import Columns, Settings
from igarape.core.spellings import fold
from igarape.core.text import Text, joined, text
from igarape.data.prepare.action import Action

if TYPE_CHECKING:
    import pandas as pd

    from igarape.data.prepare.context import StepContext

_ROW = "igarape_row"
"""Names the index that the function gets. Whatever renumbers the rows also loses this name."""


def _checked(reference: str) -> str:
    file, _, function = reference.strip().replace("\\", "/").rpartition(":")
    if not (file.endswith(".py") and function.isidentifier()) or "." in posixpath.basename(file)[:-3]:
        raise ValueError(
            text(
                "expected a file and a function in it, as in 'steps.py:clean', but found '{reference}'.",
                reference=reference,
            )
        )
    return f"{posixpath.normpath(file)}:{function}"


class Python(Action, Settings):
    """Runs a function that takes the table as a pandas DataFrame and returns the new one."""

    key = "python"
    shorthand = ("function", str)
    reads_other_rows = reshapes = True

    function: Annotated[str, AfterValidator(_checked)]
    """A file, relative to the study, and a function in it: `steps.py:clean`."""
    arguments: dict[str, JsonValue] = {}
    """Keyword arguments for the function."""
    needs: Columns = []
    """Columns without which `predict` skips the function, such as the target when it only works on that."""

    def code_files(self) -> list[str]:
        return [self.function.rpartition(":")[0]]

    def apply(self, work: "StepContext") -> None:
        import pandas as pd

        if len(work.present(self.needs)) < len(set(self.needs)):
            return
        before = work.table
        result = self._call(before.rename_axis(_ROW), work)
        if not isinstance(result, pd.DataFrame):
            raise work.error(
                text(
                    "{function} must return a DataFrame, but returned {type}.",
                    function=self.function,
                    type=type(result).__name__,
                )
            )
        if not len(result):
            raise work.error(text("{function} returned no rows.", function=self.function))
        if result.index.name == _ROW and result.index.is_unique and result.index.isin(before.index).all():
            work.remove(~before.index.isin(result.index), text("{function} left them out", function=self.function))
            work.table = self._plain(result.rename_axis(before.index.name).reindex(work.table.index), work)
        else:
            keys = [name for name in result.index.names if name not in (None, _ROW, *result.columns)]
            table = (result.reset_index(keys) if keys else result).drop(columns=_ROW, errors="ignore")
            work.rebuild(self._plain(table, work), text("Rebuilt by {function}", function=self.function))

    def _call(self, table: "pd.DataFrame", work: "StepContext") -> object:
        from igarape.data.prepare.user_code import loaded

        file, _, name = self.function.rpartition(":")
        try:
            with loaded(file, work.code) as module:
                functions = {key: item for key, item in vars(module).items() if callable(item)}
                if name in functions:
                    return functions[name](table, **self.arguments)
        except (Exception, SystemExit) as failure:
            frames = [frame for frame in traceback.extract_tb(failure.__traceback__) if frame.filename in work.code]
            place = (
                text("{file}, line {line:d}", file=frames[-1].filename, line=frames[-1].lineno)
                if frames
                else self.function
            )
            said = joined(place, type(failure).__name__, f"{str(failure).rstrip('.')}.", by=": ")
            raise work.error(joined(said, *_advice(failure, work))) from failure
        raise work.error(
            text("{file} has no function '{name}'. {hint}", file=file, name=name, hint=nearest(name, functions))
        )

    def _plain(self, table: "pd.DataFrame", work: "StepContext") -> "pd.DataFrame":
        import pandas as pd

        from igarape.data.prepare.cells import plain

        names = pd.Index(
            ["_".join(filter(None, map(str, n))) if isinstance(n, tuple) else str(n) for n in table.columns]
        )
        if names.has_duplicates:
            raise work.error(
                text(
                    "{function} returned more than one column named {names}.",
                    function=self.function,
                    names=listed(names[names.duplicated()]),
                )
            )
        columns = {name: plain(values) for name, (_, values) in zip(names, table.items(), strict=True)}
        return pd.DataFrame(columns, index=table.index, copy=False)


def _advice(failure: BaseException, work: "StepContext") -> list[Text]:
    """These two are how pandas says that a column is missing."""
    if not (work.predicting and isinstance(failure, KeyError | AttributeError) and failure.args):
        return []
    name = failure.name if isinstance(failure, AttributeError) else failure.args[0]
    advice = [text("If the function only serves training, list that column under `needs`.")]
    if fold(name) in work.lacking:
        advice.insert(0, text("The file has no column '{column}'.", column=work.lacking[fold(name)]))
    return advice
