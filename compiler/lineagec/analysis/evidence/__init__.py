"""`lineagec evidence`: chosen columns, traced to their original sources, for an auditor."""
