"The rows are ordered in time by {column} but were split at random, so the model trains on the future of its test rows. For a fair score, set split.method to time.":
  "As linhas têm ordem no tempo, dada por {column}, mas foram divididas ao acaso; assim, o modelo treina com o futuro das linhas de teste. Para uma avaliação justa, defina split.method como time."
"Found only in the test rows, so the model cannot predict it: {classes}.":
  "Classes que só aparecem nas linhas de teste, e que o modelo não consegue prever: {classes}."
"Too rare in the test rows to be scored reliably: {classes}.":
  "Classes raras demais nas linhas de teste para uma avaliação confiável: {classes}."
"The rows seem to be ordered in time by {column} but were split at random. If the model is meant for later dates, add 'time: {column}' to the study.":
  "As linhas parecem ter ordem no tempo, dada por {column}, mas foram divididas ao acaso. Se o modelo se destina a datas futuras, acrescente 'time: {column}' ao estudo."
"No rows were held out: these are training scores, and new rows will likely score worse.":
  "Nenhuma linha foi reservada para teste: estes são resultados de treino, e com linhas novas eles tendem a ser piores."
"The stable split held out {test} of {rows} rows ({share:.1%}).":
  "A divisão estável reservou para teste {test} de {rows} linhas ({share:.1%})."
"Training ends at {end}; the test is the {n:row|rows} from {first} to {last}.":
  "O treino termina em {end}; o teste tem {n:linha|linhas}, de {first} a {last}."
"{column} is not known in {n:row|rows}, left out of training and testing.":
  "{column} é desconhecida em {n:linha, que ficou|linhas, que ficaram} fora do treino e do teste."
"A gap of {n:row|rows} before the test keeps the training outcomes out of the test period.":
  "Um intervalo de {n:linha|linhas} antes do teste mantém os desfechos do treino fora do período de teste."
"{column} is blank in {n:row|rows}, left out of training and testing.":
  "{column} está em branco em {n:linha, que ficou|linhas, que ficaram} fora do treino e do teste."
"{both} of the {test} test rows can be found in training under the same {key}, which flatters the score. A stable split keeps such rows on one side.":
  "O treino também contém {both} das {test} linhas de teste, a julgar por {key}, o que infla o resultado. A divisão stable mantém essas linhas de um só lado."
"The features take only {n:combination|combinations} of values, so equal rows are not treated as copies: {both} of the {test} test rows can also be found in training.":
  "As variáveis assumem apenas {n:combinação|combinações} de valores, por isso linhas iguais não são tratadas como cópias: o treino também contém {both} das {test} linhas de teste."
"{n:row is a repeat of another|rows are repeats of others}.":
  "{n:linha é repetição de outra|linhas são repetições de outras}."
"{both} of the {test} test rows can also be found in training, which flatters the score. Drop the duplicates, or use a stable split with no key.":
  "O treino também contém {both} das {test} linhas de teste, o que infla o resultado. Remova as duplicatas ou use a divisão stable sem key."
"In {share:.0%} of the test rows, {column} has a value that training has too. If the model is meant for new values of it, the score may flatter: add 'group: {column}' to the study.":
  "Em {share:.0%} das linhas de teste, {column} tem um valor que também está no treino. Se o modelo se destina a valores novos dessa coluna, o resultado pode estar inflado: acrescente 'group: {column}' ao estudo."
"Kept in training but not evaluated, as no test row has it: {classes}. A rare class can be dropped, or merged with another, under prepare.":
  "Classes mantidas no treino, mas não avaliadas, por falta de linhas de teste: {classes}. Uma classe rara pode ser removida, ou unida a outra, em prepare."
