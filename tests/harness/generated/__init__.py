"""Random tables and queries, their comparison with PostgreSQL, and the shrinking of a failure."""
