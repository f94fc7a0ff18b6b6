"{shown} and {rest} more": "{shown} e mais {rest}"
