"""One module per resource, format or builder, each yielding rules with their evidence."""
