"""Which of my numbers matter? `sweep --each`."""
