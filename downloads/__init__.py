"""The pinned manifest of public data and models, and fetching them."""
