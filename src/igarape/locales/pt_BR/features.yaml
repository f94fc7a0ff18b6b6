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
"'{label}' as '{known}' ({n:row|rows})":
  "'{label}' como '{known}' ({n:linha|linhas})"
"Column '{column}' was read as codes, since a number would lose the spelling of '{example}'. If it holds quantities, give it the type 'number' in 'types'.":
  "A coluna '{column}' foi lida como códigos, pois um número perderia a grafia de '{example}'. Se ela contém quantidades, dê a ela o tipo 'number' em 'types'."
"Column '{column}' writes years with two digits, which were read as {first} to {last}.":
  "A coluna '{column}' traz anos com dois dígitos, lidos como de {first} a {last}."
"Formulas that failed were read as missing values: {marks}, in {columns}. The first is in sheet row {row}.":
  "Fórmulas com erro foram lidas como valores ausentes: {marks}, em {columns}. A primeira está na linha {row} da planilha."
"In column '{column}', times with another offset were moved to {offset}, the clock of the other times.":
  "Na coluna '{column}', os horários em outro fuso foram convertidos para {offset}, o fuso dos demais."
"In column '{column}', {labels} differ only by case, accents or spacing. A study takes such labels as one, unless it sets 'keep_spellings'.":
  "Na coluna '{column}', {labels} só diferem em maiúsculas, acentos ou espaços. Um estudo trata esses rótulos como um só, a menos que use 'keep_spellings'."
"In column '{column}', {labels} differ only in a full stop, and were kept apart. If they are one value, join them with a 'map' step.":
  "Na coluna '{column}', {labels} só diferem por um ponto final, e continuam separados. Se são um só valor, junte-os com um passo 'map'."
"In {column}, labels that differ only by case, accents or spacing were taken as one: {merged}. To keep them apart, list the column under keep_spellings.":
  "Em {column}, rótulos que só diferem em maiúsculas, acentos ou espaços foram tratados como um só: {merged}. Para mantê-los separados, liste a coluna em keep_spellings."
"Taken as categories, since their names say that the numbers are codes: {columns}. To use one as a number, give it 'encode: number' under features.":
  "Tratadas como categorias, pois os nomes indicam que os números são códigos: {columns}. Para usar uma delas como número, dê a ela 'encode: number' em features."
"The joined column {column} was left out for being constant in training: {why}. Check the join's keys, and that both tables cover several places or periods.":
  "A coluna {column}, trazida por um join, ficou de fora por ser constante no treino: {why}. Confira as chaves do join, e se as duas tabelas cobrem vários lugares ou períodos."
"The times of column '{column}' carry an offset ({offsets}), and were read as their own clock shows them.":
  "Os horários da coluna '{column}' trazem um fuso ({offsets}), e foram lidos na hora local em que estão escritos."
"all the training rows have the same {keys}, and so got the same value":
  "todas as linhas de treino têm o mesmo valor de {keys}, e por isso receberam o mesmo valor"
"only {n} of the {total} training rows got a value, all the same":
  "só {n} das {total} linhas de treino receberam um valor, sempre o mesmo"
"the joined source gives the same value for every {keys} of the training rows":
  "a fonte do join dá o mesmo valor para cada {keys} das linhas de treino"
"{column} is spelt otherwise than in training, and was read with {merged}.":
  "{column} tem grafia diferente da do treino, e foi lida com {merged}."
"{what} meets a division by zero, or another result that is infinite or no number, in {n:row|rows}. It was taken as unknown there.":
  "{what} encontra uma divisão por zero, ou outro resultado infinito ou que não é número, em {n:linha|linhas}. Ali ele foi tratado como desconhecido."
