"""Relation types and context flags, stated once, and the OWL and SHACL that follow from them."""
