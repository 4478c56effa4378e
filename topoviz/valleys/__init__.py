"""The clustering method: groups of rows with density valleys between them."""
