"""The reader of dbt's manifest. The lineage of each model is that of its compiled SQL."""
