"""A bare table study and the small cases' tables, for testing computation without any kind."""

from io import BytesIO
from typing import Annotated

import pandas as pd

from igarape.core.settings import since
from igarape.data.study import TableStudy
from igarape.storage.tables import write_parquet
from tests.paths import CASES


class BareStudy(TableStudy):
    target: Annotated[str | None, since("validate")] = None

    @property
    def outcome(self):
        return self.target


def study_of(target="y", **keys):
    return BareStudy(name="study", kind="bare", source={"path": "table.csv"}, target=target, **keys)


def case(folder, file="train.csv", **options):
    return pd.read_csv(CASES / folder / file, **options)


def said(findings):
    """Return the sentences by their findings' codes."""
    codes = {finding.code for finding in findings}
    return {code: " ".join(str(finding) for finding in findings if finding.code == code) for code in codes}


def to_bytes(frame):
    write_parquet(frame, buffer := BytesIO())
    return buffer.getvalue()
