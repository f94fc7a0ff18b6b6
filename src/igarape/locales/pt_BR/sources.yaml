"There is no file for {year} yet.": "Ainda não há arquivo de {year}."
"The local files skip these years: {years}.": "Faltam estes anos nos arquivos locais: {years}."
"{name} is an exact copy of {original}, and was left out.": "{name} é uma cópia exata de {original} e ficou de fora."
"This data is simulated, not observed.": "Estes dados são simulados, não observados."
