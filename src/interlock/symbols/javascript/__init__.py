"""Name resolution for JavaScript and TypeScript."""
