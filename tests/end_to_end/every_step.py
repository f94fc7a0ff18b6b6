"""A study with every preparation step, and the settings whose checking needs a library."""

import numpy as np
import pandas as pd

STUDY = """
kind: regression
source: {path: readings.csv}
target: next_rain
time: time
features: [rain, heat, wet, height, sky, remark, root]
models: [linear]
language: pt-BR
schedule: {cron: "0 6 * * *", timezone: America/Manaus}
notify: "${IGARAPE_HOOK}"
prepare:
  - rename: {Chuva: rain}
  - drop_columns: [spare]
  - drop_duplicates
  - filter: rain >= 0
  - drop_outliers: {rain: [0, 500]}
  - clip_outliers: {heat: {max: 34}}
  - blank_outliers: {heat: [0, 60]}
  - timestamp: {date: Data, hour: Hora, from_zone: UTC, to_zone: America/Manaus}
  - melt: {keep: [time, town], columns: [rain, heat], names: measure, values: value}
  - pivot: {keep: [time, town], names: measure, values: value}
  - resample: {time: time, group: town, every: day, columns: {rain: sum, heat: mean}, min_coverage: 2}
  - calendar: [weekday, season]
  - lag: {time: time, group: town, columns: rain, back: 1 day}
  - rolling: {time: time, group: town, columns: rain, over: 3 days}
  - future: {time: time, group: town, column: rain, ahead: 1 day, into: next_rain}
  - join: {source: {path: towns.csv}, on: town}
  - map: {column: sky, values: {1: clear, 2: cloudy}}
  - derive: {wet: rain >= 5}
  - python: steps.py:add_root
  - select: [time, town, next_rain, rain, heat, wet, height, sky, remark, root]
"""
STEPS = "from scipy.special import cbrt\n\ndef add_root(table):\n    return table.assign(root=cbrt(table['rain']))\n"


def write_study(folder):
    """Write `steps.yaml` and its files, and return its source's rows."""
    random = np.random.default_rng(0)
    days = pd.date_range("2024-01-01", periods=90).strftime("%d/%m/%Y")
    rows = pd.MultiIndex.from_product([["a", "b"], days, ["06:00", "18:00"]], names=["town", "Data", "Hora"])
    rows = rows.to_frame(index=False).assign(
        Chuva=random.exponential(3, len(rows)).round(1), heat=random.normal(30, 3, len(rows)).round(1), spare=1
    )
    rows.to_csv(folder / "readings.csv", index=False)
    (folder / "towns.csv").write_text("town,height,sky,remark\na,20,1,by the river\nb,90,2,up the hill\n")
    (folder / "steps.py").write_text(STEPS)
    (folder / "steps.yaml").write_text(STUDY)
    return rows
