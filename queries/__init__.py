"""Every SPARQL query as a named file, and safe binding of parameters."""
