"""What differs between operating systems and installations: threads, output files and import paths."""
