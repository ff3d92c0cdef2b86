"""Rules in Python, JavaScript and TypeScript."""
