"""HTTP: the SPARQL protocol, the JSON API and the web pages."""
