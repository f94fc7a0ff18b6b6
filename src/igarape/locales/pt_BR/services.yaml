"No notice was sent: the environment variable {variable} is not set.": "Nenhum aviso foi enviado: a variável de ambiente {variable} não está definida."
"The webhook could not be reached ({error}).": "Não foi possível contatar o webhook ({error})."
"The webhook refused the notice (HTTP {status}).": "O webhook recusou o aviso (HTTP {status})."
