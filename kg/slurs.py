"""English slurs and obscenities, for rules whose source does not mark them. WordNet 3.0 misses many.

A term is listed only if it offends in its usual sense, so `cracker` is left to the source's labels.
"""

# These offend inside a longer term too.
_WORDS = frozenset(
    """asshole blackamoor chinaman cocksucker coolie cunt darkey darkie darky faggot fuck fucker fucking
    golliwog jewess jigaboo kike motherfucker negress negroid nigga nigger octoroon picaninny piccaninny
    pickaninny polack poofter quadroon raghead shemale shirtlifter shit slut squaw towelhead twat wetback
    whore""".split()  # noqa: SIM905
)
# These are harmless in terms such as `kaffir lime`, `Rio Negro` and `ABO system`.
_TERMS = frozenset(
    """abo bimbo dago fag gook half-breed half-caste honkey honkie honky hottentot hymie injun jap kaffir
    mongoloid mulatto negro nigra paki redskin retard sambo sheeny sodomite spic spick spik tranny tribade
    whitey wog wop yid""".split()  # noqa: SIM905
) | {"closet queen", "negro race", "yellow race"}


def is_slur(term: str) -> bool:
    """Whether an English term is, or holds, a slur or an obscenity. An acronym such as `ABO` is neither."""
    lower = term.lower()
    return not term.isupper() and (lower in _TERMS or not _WORDS.isdisjoint(lower.replace("-", " ").split()))
