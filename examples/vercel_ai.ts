// One turn of a Vercel AI SDK agent with memory. It needs `ai`, `zod` and `memory-sidecar-client`.
import { generateText, stepCountIs, tool, type LanguageModel } from "ai";
import { createMemoryClient, type MemoryOptions } from "memory-sidecar-client";
import { z } from "zod";

/** Resolves to undefined when memory fails, so that the turn goes on without it. */
async function optional<T>(call: Promise<{ data?: T; error?: unknown }>): Promise<T | undefined> {
  const { data, error } = await call.catch((error) => ({ data: undefined, error }));
  if (error) console.warn("Memory failed:", error);
  return data;
}

export function createAgent(model: LanguageModel, options: MemoryOptions) {
  const memory = createMemoryClient(options);
  const deadline = () => AbortSignal.timeout(5000);
  const search_memory = tool({
    description: "Search long-term memory. Approved facts outrank the rest, and ended ones are history.",
    inputSchema: z.object({ query: z.string() }),
    execute: async (body) => {
      const found = await optional(memory.POST("/v1/facts/search", { body, signal: deadline() }));
      return found?.facts.map(({ fact, approved, status }) => ({ fact, approved, status })) ?? "Memory is unavailable.";
    },
  });

  return async (prompt: string, user_id: string, session_id: string): Promise<string> => {
    const context = await optional(memory.POST("/v1/context", { body: { query: prompt, user_id }, signal: deadline() }));
    const system = context?.system_prompt || undefined;
    const { text } = await generateText({ model, system, prompt, tools: { search_memory }, stopWhen: stepCountIs(5) });
    await optional(
      memory.POST("/v1/messages", {
        params: { query: { wait: true } },
        body: { user_id, session_id, messages: [{ role: "user", content: prompt }, { role: "assistant", content: text }] },
        signal: deadline(),
      }),
    );
    return text;
  };
}
