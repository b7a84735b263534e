"""These texts tell a model how to use memory."""

from importlib.resources import files

SERVER_NAME = "memory-sidecar"
GUIDE_NAME = "agent_guide"
AGENT_GUIDE = files("app.mcp").joinpath("agent_guide.md").read_text(encoding="utf-8")
# Many clients put this in every system prompt, so it is short.
INSTRUCTIONS = (
    "Long-term memory. Consult it when an answer may depend on earlier events, decisions, people or rules. "
    "Search with several focused queries at once, expand at depth 1 from what you find, and open evidence "
    "when wording, chronology or a conflict matters. Approved facts outrank all others. Write only when "
    "asked to remember, correct or forget. Send `detail`: `compact` in every call. "
    f"The prompt `{GUIDE_NAME}` says more."
)
