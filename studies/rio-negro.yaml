name: rio-negro
kind: forecast
description: The level of the Rio Negro at Manaus, in metres, for each of the next 30 days, and its chance of passing the 29 m flood mark.

source:
  url: https://raw.githubusercontent.com/davidscamurca/nivel-rio-negro/HEAD/data/rio-negro-data.json
  mirror: rivers/rio-negro-data.json
  citation: Porto de Manaus, daily level of the Rio Negro, as transcribed by davidscamurca, https://github.com/davidscamurca/nivel-rio-negro
  licence: MIT for the transcription; the port states none.

prepare:
  - rename: {data: date, nivel_rio: level}

time: date
target: level
horizon: 30 days
thresholds: [29]
