"""A folder for each study. docs/architecture.md says what its files are, and how to add one."""
