# yaml-language-server: $schema=docs/config.schema.json
#
# An example. Copy what you need to ~/.bettercode/config.yaml, or to a project's .bettercode/config.yaml.
# docs/reference.md lists every key. With DEEPSEEK_API_KEY, ANTHROPIC_API_KEY or OPENAI_API_KEY set, you need no file.
version: 1

# providers:
#   - name: deepseek-v4
#     protocol: openai
#     base_url: https://api.deepseek.com
#     model: deepseek-v4-pro
#     api_key: ${DEEPSEEK_API_KEY}
#     default: true
#   - name: fast
#     protocol: openai
#     base_url: https://api.deepseek.com
#     model: deepseek-flash
#     api_key: ${DEEPSEEK_API_KEY}
#   - name: relay
#     protocol: anthropic
#     base_url: https://relay.example.com
#     model: claude-sonnet-5-6
#     api_key: ${RELAY_KEY}
#     authMode: bearer
#     context_window: 200000

# agent_models:
#   haiku: fast

# agent:
#   max_cost: 5
#   verify: npm test

# ui:
#   theme: light
