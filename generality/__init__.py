"""Entailment by generality, after Pais, Dias, Moraliyski and Cordeiro (2014)."""
