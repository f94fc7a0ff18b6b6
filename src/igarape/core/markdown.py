"""Users' text in the Markdown that Prefect's and MLflow's pages show."""

import html
import re

_MARKS = re.compile(r"[][\\`*|~]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|^[-+#=]")


def escaped(words: object) -> str:
    """Return one paragraph in which no tag, link, picture or emphasis takes effect.

    Marks become character references, as the two pages disagree about backslashes.

    >>> escaped("![x](y) <b> roc_auc is _0.5")
    '!&#91;x&#93;(y) &lt;b&gt; roc_auc is &#95;0.5'
    """
    return _MARKS.sub(lambda mark: f"&#{ord(mark[0])};", html.escape(" ".join(str(words).split()), quote=False))
