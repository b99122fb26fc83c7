"""Lexical entailment rules from any resource in one typed RDF graph."""
