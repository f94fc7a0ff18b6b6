"and {rest} more": "e mais {rest}"
