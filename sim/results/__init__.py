"""What a study found, as typed data. It needs no engine."""
