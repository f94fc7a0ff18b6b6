"Component {n} ({share:.0%})": "Componente {n} ({share:.0%})"
"Left out for holding names, codes, dates or free text: {columns}. To use one, list it under features.":
  "Fora do modelo por conter nomes, códigos, datas ou texto livre: {columns}. Para usar uma coluna, liste-a em features."
"Clustering": "Agrupamento"
"Clusters have no right answer to be scored against, so two models are not ranked. The newer one takes over and keeps the cluster numbers, unless the groups have dissolved.":
  "Grupos não têm gabarito, então dois modelos não são comparados. O mais novo assume e mantém a numeração dos grupos, a menos que eles tenham se desfeito."
"K-means divides any table, even one with no groups in it, and it favours round clusters of like size.":
  "O k-means divide qualquer tabela, mesmo uma sem grupos, e favorece grupos redondos e de tamanho parecido."
"The clusters depend on which columns are used and on how they are scaled.":
  "Os grupos dependem das colunas usadas e da escala de cada uma."
"Clusters": "Grupos"
"Silhouette": "Silhueta"
"Inertia": "Inércia"
"Distortion": "Distorção"
"Stability": "Estabilidade"
"The choice fell on {k}, the most clusters tried. Raise 'max_k' to look further.":
  "A escolha foi {k}, o maior número de grupos testado. Aumente 'max_k' para ir além."
"By {columns}, {rows:row|rows} fall into {k:cluster|clusters}, explaining {share:.0%} of the variation.":
  "Por {columns}, {rows:linha|linhas} formam {k:grupo|grupos}, o que explica {share:.0%} da variação."
"The study sets k = {k}, the choice of {agree} of the {criteria} criteria.":
  "O estudo fixa k = {k}, a escolha de {agree} dos {criteria} critérios."
"k = {k} is the choice of {agree} of the {criteria} criteria.":
  "k = {k} é a escolha de {agree} dos {criteria} critérios."
"There is no silhouette: the scored rows are in one cluster, or each in its own.":
  "Não há silhueta: as linhas avaliadas estão em um só grupo, ou cada uma no seu."
"The clusters change when the rows are resampled (stability {stability:.2f} out of 1). Read little into their borders.":
  "Os grupos mudam quando as linhas são reamostradas (estabilidade de {stability:.2f} em 1). Não dê muito peso às suas fronteiras."
"Some clusters hold very few rows, and may be outliers rather than groups: {numbers}. Look at those rows, and take the logarithm of skewed columns.":
  "Alguns grupos têm pouquíssimas linhas e podem ser apenas valores extremos: {numbers}. Examine essas linhas e use o logaritmo das colunas assimétricas."
"One cluster": "Um só grupo"
"The silhouette is {ours:.2f} out of 1, better than the {chance:.2f} of data with no groups.":
  "A silhueta é de {ours:.2f} em 1, melhor que os {chance:.2f} de dados sem grupos."
"These clusters may be mere slices of one cloud: the silhouette is {ours:.2f} out of 1, and data with no groups gives {chance:.2f}.":
  "Estes grupos podem ser meras fatias de uma só nuvem: a silhueta é de {ours:.2f} em 1, e dados sem grupos dão {chance:.2f}."
"Evenly spread data": "Dados espalhados por igual"
"Clusters that the previous model lacked: {numbers}.": "Grupos que o modelo anterior não tinha: {numbers}."
"Clusters of the previous model that are gone: {numbers}.":
  "Grupos do modelo anterior que deixaram de existir: {numbers}."
"This model shares no column with the previous one, so its cluster numbers start afresh.":
  "Este modelo não tem colunas em comum com o anterior, então a numeração dos grupos recomeça."
"The clusters": "Os grupos"
"Separate groups show as clouds of rows with gaps between them.":
  "Grupos distintos aparecem como nuvens de linhas com espaço entre elas."
"Number of clusters": "Número de grupos"
"Cluster profiles": "Perfil dos grupos"
"Each cluster's mean in the data's units, or its most common value. Arrows mark what is high or low.":
  "A média de cada grupo nas unidades dos dados, ou seu valor mais comum. As setas marcam o que é alto ou baixo."
"Elbow of inertia": "Cotovelo da inércia"
"Elbow of distortion": "Cotovelo da distorção"
"Gap statistic": "Estatística gap"
"AIC": "AIC"
"BIC": "BIC"
"What sets each cluster apart": "O que distingue cada grupo"
"Blue is above the mean of all rows and orange is below it, in standard deviations, up to 3.":
  "Azul está acima da média de todas as linhas e laranja está abaixo, em desvios-padrão, até 3."
"Inertia by number of clusters": "Inércia por número de grupos"
"Inertia is the variation left within clusters. Past the elbow, one more cluster gains little.":
  "A inércia é a variação que resta dentro dos grupos. Depois do cotovelo, um grupo a mais ganha pouco."
"Silhouette by number of clusters": "Silhueta por número de grupos"
"Near 1, rows are much closer to their own cluster than to the next. Near 0, clusters overlap.":
  "Perto de 1, as linhas estão muito mais próximas do seu grupo que do vizinho. Perto de 0, os grupos se sobrepõem."
"Gap statistic by number of clusters": "Estatística gap por número de grupos"
"Higher means tighter clusters than evenly spread data gives. The band is one standard error.":
  "Quanto maior, mais compactos são os grupos frente a dados espalhados por igual. A faixa é de um erro-padrão."
"Cluster": "Grupo"
"Rows": "Linhas"
"% of rows": "% das linhas"
"Stands out by": "Destaca-se por"
"How many clusters each criterion favours": "Quantos grupos cada critério indica"
"A criterion that names the most clusters tried has found no best number within the range.":
  "Um critério que indica o maior número testado não encontrou um melhor valor dentro da faixa."
"The criteria by number of clusters": "Os critérios por número de grupos"
"A higher silhouette or gap is better, and a lower AIC or BIC.":
  "Na silhueta e no gap, maior é melhor; no AIC e no BIC, menor."
"Cluster {n}": "Grupo {n}"
"Centres": "Centros"
"Chosen": "Escolhido"
"Criterion": "Critério"
"Principal component analysis": "Análise de componentes principais"
"Components summarise the rows that they were fitted on, so two models are not ranked. The newer one takes over and keeps the older one's signs.":
  "Os componentes resumem as linhas em que foram ajustados, então dois modelos não são comparados. O mais novo assume e mantém os sinais do anterior."
"Components capture straight-line relations only, and a few extreme rows can turn them.":
  "Os componentes captam apenas relações lineares, e poucas linhas extremas podem desviá-los."
"Large variation is not importance: a dropped component may hold what matters for another question.":
  "Muita variação não quer dizer importância: um componente descartado pode conter o que interessa a outra pergunta."
"Components": "Componentes"
"Share of the variation kept": "Parcela da variação mantida"
"Reconstruction error": "Erro de reconstrução"
"Going from {columns:column|columns} to {count:component|components} keeps {kept:.1%} of the variation.":
  "Passar de {columns:coluna|colunas} para {count:componente|componentes} mantém {kept:.1%} da variação."
"The first component alone holds {share:.1%}, where unrelated columns would give {chance:.1%}. It weighs {columns} the most.":
  "Só o primeiro componente contém {share:.1%}, enquanto colunas sem relação dariam {chance:.1%}. Os maiores pesos nele são de {columns}."
"The components keep about as much as they would of unrelated columns, so there is little to summarise.":
  "Os componentes mantêm quase o mesmo que manteriam de colunas sem relação, então há pouco a resumir."
"These components mix the columns differently from the previous model's, so their values cannot be compared with earlier ones: {numbers}.":
  "Estes componentes combinam as colunas de modo diferente do modelo anterior, então seus valores não são comparáveis aos de antes: {numbers}."
"Each column's mean": "A média de cada coluna"
"Last one kept": "Último mantido"
"What each component is made of": "Do que é feito cada componente"
"Blue columns raise a component and orange ones lower it. Pale ones hardly count.":
  "Colunas em azul aumentam o componente e colunas em laranja o diminuem. As claras quase não contam."
"Component": "Componente"
"The rows along the first components": "As linhas nos primeiros componentes"
"Rows that are alike lie close together.": "Linhas parecidas ficam próximas."
"Component {n}": "Componente {n}"
"Variation held by each component": "Variação contida em cada componente"
"Components above the dashed curve hold more than they would if the columns were unrelated.":
  "Os componentes acima da curva tracejada contêm mais do que conteriam se as colunas não tivessem relação."
"% of the variation": "% da variação"
"Variation kept by the first components together": "Variação mantida pelos primeiros componentes juntos"
"What is missing from 100% is lost when the rows are rebuilt from that many components.":
  "O que falta para 100% se perde quando as linhas são reconstruídas com esse número de componentes."
"Eigenvalues": "Autovalores"
"An eigenvalue is the variance along its component.": "Um autovalor é a variância ao longo do seu componente."
"Loadings": "Cargas"
"A component is the sum of the scaled, centred columns times these weights, whose squares add up to 1.":
  "Um componente é a soma das colunas escalonadas e centradas vezes estes pesos, cujos quadrados somam 1."
"How well each row is rebuilt": "Quão bem cada linha é reconstruída"
"Rows far to the right do not follow the pattern of the others.":
  "As linhas bem à direita não seguem o padrão das demais."
"Eigenvalue": "Autovalor"
"Cumulative %": "% acumulado"
"Column": "Coluna"
"Of the scaled columns. The components are its eigenvectors.":
  "Das colunas escalonadas. Os componentes são seus autovetores."
"This data": "Estes dados"
"Unrelated columns": "Colunas sem relação"
"Covariance matrix": "Matriz de covariância"
"Anomaly detection": "Detecção de anomalias"
"With labels, two models are compared by ROC AUC on the rows that neither trained on. Without labels they are not ranked, and the newer one takes over.":
  "Com rótulos, dois modelos são comparados pela ROC AUC nas linhas em que nenhum deles treinou. Sem rótulos não há comparação, e o mais novo assume."
"A flagged row is unusual, which is not the same as wrong. An error with ordinary values is not flagged.":
  "Uma linha sinalizada é incomum, o que não quer dizer errada. Um erro com valores comuns não é sinalizado."
"Each row is judged alone: its order in time counts only through columns made for it, such as lags.":
  "Cada linha é julgada sozinha: sua ordem no tempo só conta por colunas feitas para isso, como defasagens."
"Rows flagged": "Linhas sinalizadas"
"ROC AUC": "ROC AUC"
"Average precision": "Precisão média"
"Precision": "Precisão"
"Recall": "Sensibilidade"
"F1": "F1"
"That catches {hits} of {known:labelled anomaly|labelled anomalies}, with {false:false alarm|false alarms}.":
  "Isso detecta {hits} de {known:anomalia rotulada|anomalias rotuladas}, com {false:alarme falso|alarmes falsos}."
"ROC AUC is {auc:.3f} (95% interval {low:.3f} to {high:.3f}), where ranking at random gives 0.5.":
  "A ROC AUC é {auc:.3f} (intervalo de 95% de {low:.3f} a {high:.3f}), enquanto ordenar ao acaso dá 0,5."
"Flagged as anomalies: {n} of {rows:test row|test rows}, for {rule}.":
  "Sinalizadas como anomalias: {n} de {rows:linha de teste|linhas de teste}, por {rule}."
"There are no labels to check this against. The plain rule of a value 3 standard deviations out marks {n:row|rows}, and misses {missed} of those flagged here.":
  "Não há rótulos para conferir o resultado. A regra simples de um valor a 3 desvios-padrão marca {n:linha|linhas} e deixa passar {missed} das sinalizadas aqui."
"The test rows are all normal or all anomalies, so the ranking could not be scored.":
  "As linhas de teste são todas normais ou todas anomalias, então não foi possível avaliar a ordenação."
"a density under {epsilon}": "densidade abaixo de {epsilon}"
"a score past the threshold that gave the best F1 in validation":
  "escore acima do limiar que deu o melhor F1 na validação"
"a score like the oddest {share}% of the training rows":
  "escore na faixa dos {share}% mais atípicos das linhas de treino"
"Flagged as anomalies: {n} of {rows:row|rows}, for {rule}.":
  "Sinalizadas como anomalias: {n} de {rows:linha|linhas}, por {rule}."
"The flagged rows are most often odd in {columns}.": "Em geral, as linhas sinalizadas são atípicas em {columns}."
"{share:.0%} of the rows are flagged, too many to be exceptions. Either the threshold does not suit the data's units, or these rows differ from the training rows as a whole.":
  "{share:.0%} das linhas foram sinalizadas, demais para serem exceções. Ou o limiar não combina com as unidades dos dados, ou estas linhas diferem das de treino como um todo."
"The detector is not shown to rank anomalies better than chance.":
  "Não ficou demonstrado que o detector ordena as anomalias melhor que o acaso."
"A value 3 standard deviations out": "Um valor a 3 desvios-padrão"
"Ranking at random": "Ordenação ao acaso"
"Values of {columns} are missing in {n:row|rows}, judged on the other columns.":
  "Faltam valores de {columns} em {n:linha|linhas}; o julgamento usou as outras colunas."
"Rows whose {column} is {value}, the rarer value, are taken as anomalies. Set positive to change that.":
  "As linhas em que {column} é {value}, o valor mais raro, são tomadas como anomalias. Defina positive para mudar isso."
"Training has too few labelled anomalies to choose a model or tune the threshold by.":
  "O treino tem poucas anomalias rotuladas para escolher um modelo ou ajustar o limiar."
"Some columns follow exactly from others, which inflates every density. The ranking holds, but epsilon means little: drop such a column, or use quantile.":
  "Algumas colunas decorrem exatamente de outras, o que infla todas as densidades. A ordenação vale, mas epsilon diz pouco: retire uma dessas colunas ou use quantile."
"A flagged row that seems ordinary here is odd in a column that is not shown.":
  "Uma linha sinalizada que parece comum aqui é atípica em uma coluna que não aparece."
"How odd the rows are": "Quão atípicas são as linhas"
"Rows to the right of the threshold are flagged. The most extreme ones are gathered in the last bar.":
  "As linhas à direita do limiar são sinalizadas. As mais extremas estão reunidas na última barra."
"Anomaly score": "Escore de anomalia"
"Threshold": "Limiar"
"Not flagged": "Não sinalizadas"
"Flagged": "Sinalizadas"
"The flagged rows among the others": "As linhas sinalizadas entre as demais"
"Anomalies caught against false alarms": "Anomalias detectadas e alarmes falsos"
"The curve runs through every threshold; the cross is the one in use. Nearer the top left is better.":
  "A curva passa por todos os limiares; a cruz é o que está em uso. Quanto mais perto do canto superior esquerdo, melhor."
"Rows to the right of the threshold are flagged.": "As linhas à direita do limiar são sinalizadas."
"Each point is a row. None was flagged.": "Cada ponto é uma linha. Nenhuma foi sinalizada."
"Each point is a row, and the crosses are the flagged ones.": "Cada ponto é uma linha, e as cruzes são as sinalizadas."
"Separate groups show as heaps of rows with gaps between them.": "Grupos separados aparecem como montes de linhas com vazios entre eles."
"Each bar counts the rows at that place along the only component.": "Cada barra conta as linhas naquela posição do único componente."
"Share of normal rows flagged": "Parcela das linhas normais sinalizada"
"Share of anomalies caught": "Parcela das anomalias detectada"
"How many of the flags are right": "Quantos alertas estão certos"
"Catching more of the anomalies usually means that a smaller share of the flags is right.":
  "Detectar mais anomalias costuma reduzir a parcela de alertas certos."
"Share of flags that are right": "Parcela de alertas certos"
"A higher score is odder. Of a Gaussian, it is minus the logarithm of the density.":
  "Quanto maior o escore, mais atípica a linha. Em uma gaussiana, ele é o logaritmo da densidade com o sinal trocado."
"What makes the flagged rows odd": "O que torna atípicas as linhas sinalizadas"
"A row counts for each of up to three columns in which it is far from what was expected.":
  "Uma linha conta em até três colunas nas quais está longe do esperado."
"Rows have too many blanks to relate the columns, so each is judged alone.":
  "As linhas têm lacunas demais para relacionar as colunas, então cada uma é julgada sozinha."
"Labelled normal": "Rotuladas normais"
"Labelled anomaly": "Rotuladas anomalias"
"Row": "Linha"
"The flagged rows, oddest first": "As linhas sinalizadas, da mais atípica à menos"
"Rank": "Posição"
"Odd in": "Atípica em"
"The criteria for k looked at the numeric columns alone. The clusters use them all.": "Os critérios para k consideraram só as colunas numéricas. Os grupos usam todas as colunas."
