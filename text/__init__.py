"""Corpora and tables: reading, lemmas, parsing, the sentence index and counts."""
