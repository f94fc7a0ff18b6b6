"{column} holds a category not seen in training in {n:row|rows}: {values}.":
  "{column} tem uma categoria não vista no treino em {n:linha|linhas}: {values}."
"{value} ({n:row|rows})":
  "{value} ({n:linha|linhas})"
"{column} may be an identifier ({values}), but is used as a feature. If it only names the rows, list it under key or exclude.":
  "{column} pode ser um identificador ({values}), mas é usada como variável. Se ela apenas nomeia as linhas, liste-a em key ou exclude."
"{n} distinct, consecutive values":
  "{n} valores distintos e consecutivos"
"{n} distinct values":
  "{n} valores distintos"
"{column} looks like an identifier ({values}) and was left out. To use it, list it under features.":
  "{column} parece um identificador ({values}) e ficou de fora. Para usá-la, liste-a em features."
"Missing values were filled in the training rows: {columns}.":
  "Valores ausentes foram preenchidos nas linhas de treino: {columns}."
"Left out for being empty in training: {columns}.":
  "Colunas deixadas de fora por estarem vazias no treino: {columns}."
"Left out for being constant in training: {columns}.":
  "Colunas deixadas de fora por serem constantes no treino: {columns}."
"Infinite values were treated as missing in: {columns}.":
  "Valores infinitos foram tratados como ausentes em: {columns}."
"In the test rows, {column} holds categories not seen in training: {values}.":
  "Nas linhas de teste, {column} tem categorias não vistas no treino: {values}."
"{column} alone gives {target} away. If it is not known before {target} is, the score is too good to be true: list it under exclude.":
  "{column} sozinha revela {target}. Se ela não é conhecida antes de {target}, o resultado é bom demais para ser verdade: liste-a em exclude."
"{column} has no word seen in training in {n:row|rows}.":
  "{column} não tem nenhuma palavra vista no treino em {n:linha|linhas}."
"{column} with {fill} ({n:row|rows})":
  "{column} com {fill} ({n:linha|linhas})"
"{n:missing value was|missing values were} filled: {columns}.":
  "{n:valor ausente foi preenchido|valores ausentes foram preenchidos}: {columns}."
"{n:value is|values are} outside the training range: {columns}.":
  "{n:valor está|valores estão} fora da faixa do treino: {columns}."
"{n:value was|values were} clipped to the training range: {columns}.":
  "{n:valor foi limitado|valores foram limitados} à faixa do treino: {columns}."
"{column} ({low} to {high}) in {n:row|rows}":
  "{column} ({low} a {high}) em {n:linha|linhas}"
"{column} has many categories: the model tells {kept} apart, and takes the rest ({pooled}) as one.":
  "{column} tem muitas categorias: o modelo distingue {kept} e trata as demais ({pooled}) como uma só."
"{target} follows almost exactly from {columns}. The score holds only if that is known before {target} is.":
  "{target} decorre quase exatamente de {columns}. O resultado só vale se isso for conhecido antes de {target}."
"{columns} together give {target} away, as parts do their total. If they are not known before {target} is, the score is too good to be true: list them under exclude.":
  "Juntas, {columns} revelam {target}, como as parcelas revelam a soma. Se elas não são conhecidas antes de {target}, o resultado é bom demais para ser verdade: liste-as em exclude."
