"""Bundles: the rules that a resource has for one term, with their evidence, packed in a literal.

A store reads the flat triples of a rule one scattered key at a time. A bundle gives all of a term's rules in one
read, which is several times faster. It is a JSON array of `Rule`s under Zstandard and Base64.
"""

import binascii
from collections.abc import Iterable, Iterator, Sequence

import msgspec
import zstandard

from ..errors import StorageError
from ..ontology.vocabulary import BUNDLES, LX, TERM, slug
from .rule import Rule, Side

#: A term with more rules has several bundles, which keeps a literal small enough for any store.
_RULES_IN_A_BUNDLE = 500
_MAX_BYTES = 1 << 26

PROPERTY: dict[Side, str] = {"lhs": f"{LX}lhsBundle", "rhs": f"{LX}rhsBundle"}

_decode = msgspec.json.Decoder(list[Rule]).decode


def holder(resource: str, term: str) -> str:
    """The IRI of the node that has a resource's bundles for the term with this IRI."""
    return f"{BUNDLES}{slug(resource)}:{term.removeprefix(TERM)}"


def pack(records: Sequence[bytes], compressor: zstandard.ZstdCompressor) -> Iterator[str]:
    """The bundles of some rules, each of which is given as JSON."""
    for start in range(0, len(records), _RULES_IN_A_BUNDLE):
        packed = compressor.compress(b"[%b]" % b",".join(records[start : start + _RULES_IN_A_BUNDLE]))
        yield binascii.b2a_base64(packed, newline=False).decode()


def unpack(bundles: Iterable[str]) -> list[Rule]:
    expand, rules = zstandard.ZstdDecompressor().decompress, []
    try:
        for bundle in bundles:
            packed = binascii.a2b_base64(bundle)
            if zstandard.frame_content_size(packed) > _MAX_BYTES:
                raise ValueError(f"it is over the limit of {_MAX_BYTES >> 20} MB")
            rules += _decode(expand(packed))
    except (ValueError, zstandard.ZstdError, msgspec.DecodeError) as error:
        raise StorageError(f"A bundle of rules cannot be read: {error}.") from error
    return rules
