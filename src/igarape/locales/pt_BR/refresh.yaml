"{n:row|rows}":
  "{n:linha|linhas}"
"{rows}, from {first} to {last}":
  "{rows}, de {first} a {last}"
"{rows}, such as {examples}":
  "{rows}, como {examples}"
"{rows}, of {moment}":
  "{rows}, de {moment}"
"The rows cannot be matched with those of the last run, as a column went or changed its type. With a key, they could be.":
  "Não foi possível associar as linhas às da última execução, pois uma coluna saiu ou mudou de tipo. Com key, seria possível."
"Added since the last run: {rows}.":
  "Acréscimos desde a última execução: {rows}."
"Removed since the last run: {rows}.":
  "Remoções desde a última execução: {rows}."
"Revised since the last run: {rows}.":
  "Revisões desde a última execução: {rows}."
"The outcome has arrived for {rows}.":
  "Chegou o desfecho de {rows}."
"New columns: {columns}.":
  "Colunas novas: {columns}."
"Columns that are gone: {columns}.":
  "Colunas que deixaram de existir: {columns}."
"Columns that now hold another type: {columns}.":
  "Colunas que mudaram de tipo: {columns}."
"New categories in {column}: {values}.":
  "Categorias novas em {column}: {values}."
"Categories that are gone from {column}: {values}.":
  "Categorias que deixaram de aparecer em {column}: {values}."
"better than the champion":
  "é melhor que o campeão"
"worse than the champion":
  "é pior que o campeão"
"neither clearly better nor clearly worse than the champion":
  "não é claramente melhor nem pior que o campeão"
"The champion stays: the new model could lose more than a tenth of its gain over the baseline.":
  "O campeão permanece: o novo modelo poderia perder mais de um décimo do ganho dele sobre a referência."
"The new model takes over, as --promote asks.":
  "O novo modelo assume, como pede --promote."
"The champion stays: a run with --set replaces it only with --promote.":
  "O campeão permanece: uma execução com --set só o substitui com --promote."
"The new model takes over, because the study was edited.":
  "O novo modelo assume, porque o estudo foi editado."
"The champion stays: the new model does not beat its baseline.":
  "O campeão permanece: o novo modelo não supera a referência."
"The new model takes over, because it is better.":
  "O novo modelo assume, porque é melhor."
"The champion stays, because the new model is worse.":
  "O campeão permanece, porque o novo modelo é pior."
"The new model takes over: at worst, it loses a tenth of the champion's gain over the baseline.":
  "O novo modelo assume: na pior hipótese, ele perde um décimo do ganho do campeão sobre a referência."
"With no comparison, the newer model takes over: it beats its baseline.":
  "Sem comparação, o modelo mais novo assume: ele supera a referência."
"{column} ({now:.0%}, from {before:.0%})":
  "{column} ({now:.0%}; antes, {before:.0%})"
"Blank far more often in the newest rows than before: {columns}.":
  "Muito mais valores em branco nas linhas mais recentes do que antes: {columns}."
"Blank far more often than before: {columns}.":
  "Muito mais valores em branco do que antes: {columns}."
"The values have shifted since the last run in: {columns}.":
  "A distribuição dos valores mudou desde a última execução em: {columns}."
"The added rows differ from the earlier ones in: {columns}.":
  "As linhas acrescentadas diferem das anteriores em: {columns}."
"{column} used to vary, but is {value} throughout the newest rows.":
  "{column} costumava variar, mas vale {value} em todas as linhas mais recentes."
"MAE {mae}, RMSE {rmse}":
  "MAE {mae}, RMSE {rmse}"
"{right} right ({share:.0%})":
  "{right:acerto|acertos} ({share:.0%})"
"{hits}, Brier score {brier:.3f}":
  "{hits}, escore de Brier {brier:.3f}"
"{score} (model version {versions})":
  "{score} (versão do modelo: {versions})"
"The outcome of {n:earlier prediction|earlier predictions} is now known: {score}.":
  "Já se conhece o desfecho de {n:previsão anterior|previsões anteriores}: {score}."
"Neither model beats its baseline, so the newer one takes over.":
  "Nenhum dos modelos supera a referência, então o mais novo assume."
"No comparison was possible: it takes {fewest} cases that neither model trained on, not {rows}.":
  "Não foi possível comparar: são necessários {fewest} casos que nenhum dos modelos viu no treino, e há {rows}."
"No comparison was possible: the cases that neither model trained on all belong together.":
  "Não foi possível comparar: os casos que nenhum dos modelos viu no treino formam um único grupo."
"On {rows} cases that neither trained on, the new model is {verdict}: its mean loss, where lower is better, differs by {mean:+.3g} (95% interval {low:+.3g} to {high:+.3g}).":
  "Em {rows} casos que nenhum dos dois viu no treino, o novo modelo {verdict}: sua perda média (quanto menor, melhor) difere em {mean:+.3g} (intervalo de 95%: {low:+.3g} a {high:+.3g})."
