//! Goals, MCP servers, hooks, skills and plugins.
