name: dengue
kind: forecast
description:
  en: The dengue cases that each of the 853 municipalities of Minas Gerais will notify in the next four weeks.
  pt-BR: Os casos de dengue que cada um dos 853 municípios de Minas Gerais vai notificar nas próximas quatro semanas.

source:
  # TabNet's exports have no address of their own. Save one for each year, by municipality and week, under the path
  # below, and name the folder that holds them with --mirror.
  url: http://tabnet.saude.mg.gov.br/
  mirror: dengue-mg/dengue_*.csv
  above: {year: Período}
  citation:
    en: >-
      Secretaria de Estado de Saúde de Minas Gerais, SINAN, through TabNet; population and boundaries from IBGE
    pt-BR: Secretaria de Estado de Saúde de Minas Gerais, SINAN, pelo TabNet; população e malhas do IBGE
  licence:
    en: Not stated for these exports; check with the publisher before redistributing.
    pt-BR: Não informada nestas exportações; consulte quem as publica antes de redistribuir.

prepare:
  - municipality:
      column: Reg Saúde (CIR)/Municíp Res
      state: MG
      spellings: {DONA EUSEBIA: Dona Euzébia, SAO THOME DAS LETRAS: São Tomé das Letras}
      unmatched: drop
    why: Cases whose municipality is not known cannot be placed.
  - melt: {keep: [municipality_name, municipality_code, year], columns: Semana *, names: week, values: cases}
  - filter: cases is not null
  - timestamp: {year: year, week: week, weeks: epidemiological, week_53: first}
    why: These are the first days of January, which belong to the last week of the year before.
  - resample: {every: week, weeks: epidemiological, columns: {cases: sum}, min_coverage: 0}  # absent means zero
  - join:
      source: {url: https://ftp.ibge.gov.br/Estimativas_de_Populacao/Estimativas_2021/estimativa_dou_2021.xls, mirror: ibge/estimativa_dou_2021.xls, sheet: Municípios, decimal: ","}
      prepare: [derive: {municipality_code: '"COD. UF" * 100000 + "COD. MUNIC"::int'}]
      on: municipality_code
      columns: {POPULAÇÃO ESTIMADA: population}

time: date
group: [municipality_name, municipality_code]
target: cases
horizon: 4 weeks
map: {population: population}

labels:
  date: {en: Week, pt-BR: Semana}
  cases: {en: Notified dengue (cases), pt-BR: Dengue notificada (casos)}
  municipality_name: {en: Municipality, pt-BR: Município}
  municipality_code: {en: IBGE code, pt-BR: Código do IBGE}
  population: {en: Population, pt-BR: População}
