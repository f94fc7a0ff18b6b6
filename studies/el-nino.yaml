name: el-nino
kind: regression
description:
  en: The sea's temperature off Peru and Ecuador, where El Niño shows, three months ahead.
  pt-BR: A temperatura do mar na costa do Peru e do Equador, onde o El Niño aparece, três meses à frente.

source:
  dataset: elnino  # comes with statsmodels: a row for each year from 1950 to 2010, and a column for each month
  citation:
    en: NOAA National Weather Service, ERSST.v3b, region Niño 1+2
    pt-BR: NOAA National Weather Service, ERSST.v3b, região Niño 1+2
  licence:
    en: Public domain
    pt-BR: Domínio público

checks:
  - {column: temperature, min: 15, max: 35}

time: date
target: temperature_in_3_months

prepare:
  - melt: {keep: YEAR, names: month, values: temperature}
  - timestamp: {year: YEAR, month: month}
  - lag: {columns: temperature, back: [1 month, 2 months, 3 months]}
  - future: {column: temperature, ahead: 3 months}

features: [month, temperature, temperature_1_month_ago, temperature_2_months_ago, temperature_3_months_ago]
models: [linear]

# The last fifth of the years, which is tested, follows the great El Niño of 1997-98 and stays close to the usual
# season, so the month's mean wins there. To test on that event too: --set split.from=1997-01-01

labels:
  temperature_in_3_months: {en: Sea temperature in 3 months (°C), pt-BR: Temperatura do mar daqui a 3 meses (°C)}
  temperature: {en: Sea temperature (°C), pt-BR: Temperatura do mar (°C)}
  date: {en: Date, pt-BR: Data}
  month:
    name: {en: Month, pt-BR: Mês}
    values:
      JAN: {en: January, pt-BR: janeiro}
      FEB: {en: February, pt-BR: fevereiro}
      MAR: {en: March, pt-BR: março}
      APR: {en: April, pt-BR: abril}
      MAY: {en: May, pt-BR: maio}
      JUN: {en: June, pt-BR: junho}
      JUL: {en: July, pt-BR: julho}
      AUG: {en: August, pt-BR: agosto}
      SEP: {en: September, pt-BR: setembro}
      OCT: {en: October, pt-BR: outubro}
      NOV: {en: November, pt-BR: novembro}
      DEC: {en: December, pt-BR: dezembro}
