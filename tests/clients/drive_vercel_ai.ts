// Runs two sessions of the example's agent on the SDK's test model, and prints what the model was shown last.
import { MockLanguageModelV3 } from "ai/test";
import { createAgent } from "./vercel_ai.mjs";

declare const process: { argv: string[] };
const [url, key, group] = process.argv.slice(2);

const text = { type: "text", text: "Noted." } as const;
const search = { type: "tool-call", toolCallId: "1", toolName: "search_memory", input: '{"query": "Bergen"}' } as const;
const script = [text, search, text];
const model = new MockLanguageModelV3({
  doGenerate: async () => ({
    content: script.splice(0, 1),
    finishReason: { unified: "stop", raw: undefined },
    usage: {
      inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
      outputTokens: { total: 1, text: 1, reasoning: 0 },
    },
    warnings: [],
  }),
});

const turn = createAgent(model, { url, key, group });
await turn("I live in Bergen.", "u-17", "s-1");
await turn("Where do I live?", "u-17", "s-2");
console.log(JSON.stringify(model.doGenerateCalls.at(-1)?.prompt));
