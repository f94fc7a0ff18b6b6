"{n:row|rows}":
  "{n:linha|linhas}"
"{rows}, from {first} to {last}":
  "{rows}, de {first} a {last}"
"{rows}, such as {examples}":
  "{rows}, como {examples}"
"{rows}, of {moment}":
  "{rows}, de {moment}"
"Added since the last run: {rows}.":
  "Acréscimos desde a última execução: {rows}."
"Removed since the last run: {rows}.":
  "Remoções desde a última execução: {rows}."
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
"No comparison was possible: it takes {fewest} cases that neither model trained on, not {rows}.":
  "Não foi possível comparar: são necessários {fewest} casos que nenhum dos modelos viu no treino, e há {rows}."
"No comparison was possible: the cases that neither model trained on all belong together.":
  "Não foi possível comparar: os casos que nenhum dos modelos viu no treino formam um único grupo."
"Cells of the source that were revised since the last run":
  "Células da fonte revisadas desde a última execução"
"Fitted on all its rows, as it would be used, the new model's {measure} on {n:row|rows} that the champion had is {ours}, against the champion's {theirs}.":
  "Ajustado a todas as suas linhas, como seria usado, o novo modelo tem {measure} de {ours} em {n:linha|linhas} que o campeão já tinha, contra {theirs} do campeão."
"In use: version {version}.":
  "Em uso: versão {version}."
"It is a tie, so the newer model takes over.":
  "É um empate, e por isso o modelo mais novo assume."
"It is the model of this report.":
  "É o modelo deste relatório."
"It was trained on {day}, and its {metric} was {score}.":
  "Foi treinada em {day}, com {metric} de {score}."
"Most of the rows are gone: {new} can be learnt from, where the champion had {old}. Missing: {rows}.":
  "A maior parte das linhas sumiu: há {new} para aprender, e o campeão teve {old}. Faltam: {rows}."
"On {n:row|rows} that came after both, the last run's model has a {measure} of {ours}, against the champion's {theirs}.":
  "Em {n:linha posterior|linhas posteriores} a ambos, o modelo da última execução tem {measure} de {ours}, contra {theirs} do campeão."
"On {rows} cases that neither trained on, the new model is {verdict}: its {measure} is {ours} (95% interval {low} to {high}), against {theirs}.":
  "Em {rows} casos que nenhum dos dois viu no treino, o novo modelo é {verdict}: tem {measure} de {ours} (intervalo de 95%: {low} a {high}), contra {theirs}."
"Revised since the last run: {cells:cell|cells} in {rows:row|rows} of the source: {examples}.":
  "Revisões desde a última execução: {cells:célula|células} em {rows:linha|linhas} da fonte: {examples}."
"The champion cannot be used. {cause}":
  "O campeão não pode ser usado. {cause}"
"The champion fails on the new rows: {how}.":
  "O campeão falha nas linhas novas: {how}."
"The champion fails on the revised rows: {how}.":
  "O campeão falha nas linhas revisadas: {how}."
"The champion stays, because the refresh looks broken.":
  "O campeão permanece, porque a atualização parece defeituosa."
"The data is as it was in the last run.":
  "Os dados estão como na última execução."
"The latest {n:period|periods} of {column} tend to be revised upwards: those of the last file held only {shares:.0%} of what they hold now. A forecast that starts from them is likely to be too low.":
  "No fim da série de {column}, há {n:período|períodos} com tendência a revisão para cima: os do último arquivo tinham apenas {shares:.0%} do que têm agora. Uma previsão que parta deles provavelmente será baixa demais."
"The new model is much worse than the champion on {n:row|rows} that the champion had: its {measure} is {ours} against {theirs}. What changed is {rows}.":
  "O novo modelo é muito pior que o campeão em {n:linha|linhas} que o campeão já tinha: tem {measure} de {ours} contra {theirs}. O que mudou: {rows}."
"The new model takes over, because the champion cannot be used.":
  "O novo modelo assume, porque o campeão não pode ser usado."
"The new model takes over: later rows show that the champion is no better.":
  "O novo modelo assume: linhas posteriores mostram que o campeão não é melhor."
"The new model takes over: the rows that were held did it no harm, and later ones are sound.":
  "O novo modelo assume: as linhas retidas não o prejudicaram, e as posteriores estão em ordem."
"The new model takes over: two more refreshes have confirmed the change that was held.":
  "O novo modelo assume: mais duas atualizações confirmaram a mudança que estava retida."
"The scores and figures below are those of version {version}, which is not in use.":
  "Os resultados e as figuras abaixo são da versão {version}, que não está em uso."
"This refresh looks broken, so version {version} stays in use. {sign} Check those rows at the source, and mend the file or leave them out under `prepare`. If they are right, run with --promote; or wait, as a change that two more refreshes confirm takes over by itself.":
  "Esta atualização parece defeituosa, e por isso a versão {version} continua em uso. {sign} Confira essas linhas na fonte, e corrija o arquivo ou deixe-as de fora em `prepare`. Se estiverem certas, execute com --promote; ou espere, pois uma mudança confirmada por mais duas atualizações assume sozinha."
"What changed is unknown, as the last run's kept files are lost or unreadable.":
  "Não se sabe o que mudou, pois os arquivos guardados da última execução se perderam ou estão ilegíveis."
"With no comparison to tell them apart, the newer model takes over.":
  "Sem comparação que os distinga, o modelo mais novo assume."
"cost per episode (minus the return)":
  "custo por episódio (o retorno com sinal trocado)"
"its {measure} is {now} on {rows}, where {usual} is usual":
  "tem {measure} de {now} em {rows}, quando o habitual é {usual}"
"practically the same as the champion":
  "praticamente igual ao campeão"
"ranking error":
  "erro de ordenação"
"row {number}":
  "linha {number}"
"typical error (RMSE) in {target}":
  "erro típico (RMSE) em {target}"
"{column} at {key}, from {old} to {new}":
  "{column} em {key}, de {old} para {new}"
"{column} is far outside its history in {rows}: it reaches {worst}, where it had been from {low} to {high}.":
  "{column} está muito fora do seu histórico em {rows}: chega a {worst}, quando ficava entre {low} e {high}."
"{finding} So are: {columns}.":
  "{finding} O mesmo vale para: {columns}."
"{rows}, from row {first} to row {last}":
  "{rows}, da linha {first} à linha {last}"
"{rows}, in {groups}":
  "{rows}, em {groups}"
"The data could not be checked against the champion's, whose kept files are lost or do not fit the study now.":
  "Não foi possível conferir os dados com os do campeão, cujos arquivos guardados se perderam ou não servem mais ao estudo."
"The model in use is failing on the latest rows: {how}. If those rows are right and the change is for good, leave out the rows from before it with a `filter` step, and run with --promote.":
  "O modelo em uso está falhando nas linhas mais recentes: {how}. Se elas estão certas e a mudança veio para ficar, deixe de fora as linhas anteriores a ela com um passo `filter`, e execute com --promote."
