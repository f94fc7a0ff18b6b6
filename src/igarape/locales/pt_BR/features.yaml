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
"{column} has many categories: the {kept} commonest are told apart; the other {pooled} count as one.":
  "{column} tem muitas categorias: as {kept} mais comuns são distinguidas; as outras {pooled} contam como uma só."
"In the test rows, {column} holds categories not seen in training: {values}.":
  "Nas linhas de teste, {column} tem categorias não vistas no treino: {values}."
"{column} alone gives {target} away. If it is not known before {target} is, the score is too good to be true: list it under exclude.":
  "{column} sozinha revela {target}. Se ela não é conhecida antes de {target}, o resultado é bom demais para ser verdade: liste-a em exclude."
"{column} had {n:missing value|missing values}, filled with {fill}.":
  "{column} tinha {n:valor ausente, preenchido|valores ausentes, preenchidos} com {fill}."
"{column} is outside the training range ({low} to {high}) in {n:row|rows}.":
  "{column} está fora da faixa do treino ({low} a {high}) em {n:linha|linhas}."
"{column} was clipped to {low} to {high} in {n:row|rows}.":
  "{column} foi limitada à faixa de {low} a {high} em {n:linha|linhas}."
"{column} has no word seen in training in {n:row|rows}.":
  "{column} não tem nenhuma palavra vista no treino em {n:linha|linhas}."
