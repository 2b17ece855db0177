"""A dbt project to a Draft. The lineage of each model is that of its compiled SQL."""
