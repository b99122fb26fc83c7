"""The rule graph: rules, priors, stores, selections, chains and exports."""
