"""What a user's query may be: a valid query that reads this graph, and neither writes nor calls out."""

import re

import pyoxigraph as ox

from ..errors import InputError
from ..ontology.vocabulary import PREFIXES, TERM
from .tokens import FORMS, tokenise

_UPDATES = {"INSERT", "DELETE", "LOAD", "CLEAR", "CREATE", "DROP", "COPY", "MOVE", "ADD", "WITH"}
_ESCAPED_LETTER = re.compile(r"\\\\|\\(?:u|U0000)00([46][1-9A-Fa-f]|[57][0-9Aa])")


def check(query: str) -> None:
    """Refuse a query that does not parse, is an update, or uses SERVICE in any spelling."""
    tokens = tokenise(query)
    # Oxigraph has no switch for SERVICE, and finds it where no tokeniser would (`servicex:s{}`). So its own
    # parser decides: with the word misspelt everywhere, text and names still parse, and the keyword does not.
    spelt_out = _ESCAPED_LETTER.sub(lambda match: chr(int(match[1], 16)) if match[1] else match[0], query)
    defused = re.sub("(?i)(serv)i(?=ce)", r"\1x", spelt_out)
    try:
        ox.Store().query(defused, prefixes=PREFIXES)
    except SyntaxError as error:
        if _UPDATES.intersection(token.keyword for token in tokens):
            raise InputError(
                "Updates are not accepted. Change the graph with lexent load and remove."
            ) from None
        leaves = [leaf for token in tokenise(spelt_out) for leaf in token.leaves()]
        if any(leaf.keyword.startswith("SERVICE") for leaf in leaves):
            raise InputError("SERVICE is not accepted: a query may not call other hosts.") from None
        complaint = _plainly(str(error))
        if tokens and FORMS.isdisjoint(token.keyword for token in tokens):
            complaint = "it needs one of the words SELECT, ASK, CONSTRUCT and DESCRIBE."
        elif any(leaf.keyword in ("“", "”", "‘", "’", "„") for leaf in leaves):
            complaint = "it has a word processor's curly quotes. Type straight ones."
        elif "\xa0" in query:
            complaint = f"{complaint.rstrip('.')}. Replace its non-breaking spaces with plain ones."
        raise InputError(f"The query does not parse: {complaint}") from None
    except RuntimeError as error:
        raise InputError(f"The query cannot be run: {error}") from None


def _plainly(complaint: str) -> str:
    """The parser's complaint, with words in place of its lists of the characters that a name may have."""
    place = complaint.partition(": ")[0]
    if "Prefix not found" in complaint:
        return (
            f"{place}: a prefix is not declared. Use one of {', '.join(PREFIXES)}, or add a line such as "
            f"PREFIX fi: <{TERM}fi:> for the terms of another language."
        )
    if r"\u{00F8}" in complaint:
        return f"{place}: expected a name, as in ?rule or en:water, a keyword, or text in quotes."
    return complaint.replace("[_]", "more text")
