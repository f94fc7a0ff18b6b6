"""Users' text stays text, wherever it goes."""

from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd

from tests.end_to_end.browser import browser, problems_of  # noqa: F401
from tests.end_to_end.tables import save

SCRIPT, FORMULA, QUOTED, TARGET = "<script>alert(1)</script>", "=1+1", 'it\'s "so"; (R$) 5%', "{0} [red]$x$"


def test_awkward_names_and_cells_stay_text_in_expressions_reports_mlflow_and_exports(user, browser):  # noqa: F811
    random = np.random.default_rng(0)
    x = random.normal(size=200).round(2)
    labels = np.where(x + random.normal(size=200) > 0, "<marquee>up", FORMULA)
    save(
        user,
        pd.DataFrame(
            {QUOTED: x, SCRIPT: random.choice([SCRIPT, FORMULA, "@a"], 200), FORMULA: -abs(x), TARGET: labels}
        ),
    )
    result = user.trains(
        kind="classification",
        description=SCRIPT,
        source={"path": "data.csv", "citation": SCRIPT},
        target=TARGET,
        checks=[{"column": SCRIPT, "in": ["@a"], "on_fail": "warn"}],
        prepare=[{"derive": {"<b>": '"it\'s ""so""; (R$) 5%" * 2'}}],
        features=["<b>", SCRIPT, FORMULA],
        models=["logistic", "tree"],
    )
    assert problems_of(browser, Path(result["report"]), shows=[SCRIPT, FORMULA, TARGET, "<marquee>up"]) == []
    assert user.mlflow.get_run(result["run_id"]).data.params["study.target"] == TARGET
    assert TARGET in user.types("run", "study.yaml").out
    assert user.types("predict", "study.yaml", "data.csv", "-o", "out.xlsx").status == 0
    header, *rows = openpyxl.load_workbook(user.root / "out.xlsx").active.iter_rows()
    assert [cell.value for cell in header[:4]] == [QUOTED, SCRIPT, FORMULA, TARGET]
    assert "f" not in {cell.data_type for row in (header, *rows) for cell in row}
    assert [float(row[2].value) for row in rows] == list(-abs(x)) and rows[0][2].data_type == "n"
    exported = user.predicts("data.csv")
    assert not any(cell.startswith(("=", "@")) for cell in [*exported, *exported.to_numpy().ravel()])
    assert exported.iloc[:, 2].astype(float).tolist() == list(-abs(x))
