"""`igarape explore`."""

from html import unescape

import numpy as np
import pandas as pd

from tests.end_to_end.browser import browser, problems_of  # noqa: F401
from tests.kinds.forecast.studies import series

MARKUP = "<marquee>${x}</marquee>"


def gauges():
    rows = pd.concat([series(800, "D", 365, level=25, noise=0.02).assign(gauge=name) for name in ("Tefé", MARKUP)])
    return rows.reset_index(drop=True).assign(y=lambda rows: rows["y"].mask(rows.index == 40, 0))


def test_a_file_is_described_with_its_doubts_and_its_text_stays_text(user, browser):  # noqa: F811
    random = np.random.default_rng(0)
    rows = gauges().assign(id=range(1600), empty=None, sky=random.choice(["Limpo", "LIMPO", "chuva"], 1600))
    rows[MARKUP] = random.normal(size=1600)
    rows.to_csv(user.root / "rows.csv", index=False)
    said = user.types("explore", "rows.csv")
    assert said.status == 0 and "1 reading of y: 0 on 2005-02-10, in Tefé" in " ".join(said.text.split())
    shows = [MARKUP, "name their rows rather than measure them: id", "every row: empty", "Limpo", "Third quartile"]
    assert problems_of(browser, user.root / "explore.html", shows) == []
    page = unescape((user.root / "explore.html").read_text("utf-8"))
    assert all(f'alt="{title}"' in page for title in ("Correlations", "y over time", "y by season"))
    assert user.types("explore", "rows.csv", "-o", "rows.csv").status == 1


def test_a_studys_prepared_table_is_described_past_a_failed_check(user):
    gauges().to_csv(user.root / "rows.csv", index=False)
    steps = [{"derive": {"centimetres": "100 * y"}}]
    user.writes(kind="pca", source="rows.csv", checks=[{"column": "y", "min": 1}], prepare=steps, language="pt-BR")
    said = user.types("explore", "study.yaml", "-o", "page.html")
    assert said.status == 0 and "fails" in said.text
    assert "centimetres ao longo do tempo" in (user.root / "page.html").read_text("utf-8")
