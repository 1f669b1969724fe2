# Agora has ten tools and no prompts, so it cannot offer the runner's fixtures.
server:
  # Both call the fixture tool test_missing_capability.
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400
  # Calls the fixture tool test_streaming_elicitation.
  - server-stateless:sep-2575-http-server-no-independent-requests-on-stream
  # Calls the fixture tool test_logging_tool.
  - server-stateless:sep-2575-server-no-log-without-loglevel
  # Needs a fixture tool that changes the list. test/mcp/subscriptions.test.ts changes it by law.
  - server-stateless:sep-2575-server-sends-tools-list-changed-on-subscription
  # Lists prompts.
  - caching:sep-2549-prompts-list-caching-hints
