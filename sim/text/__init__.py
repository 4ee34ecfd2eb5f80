"""Reading and writing what users type: names, values, commands and terminal output."""
