"""The workspace, which joins lexent's parts into users' jobs."""
