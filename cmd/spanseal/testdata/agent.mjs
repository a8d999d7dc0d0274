// One conversation with `spanseal ARGS...`, by the official TypeScript client,
// which checks each structured result against its tool's schema.
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const client = new Client({ name: "node-agent", version: "1" });
client.onerror = (error) => assert.fail(error);
await client.connect(new StdioClientTransport({ command: "spanseal", args: process.argv.slice(2), env: process.env }));
const call = (name, args) => client.callTool({ name, arguments: args });
const value = async (name, args) => (await call(name, args)).structuredContent;

assert.match(client.getInstructions(), /claim/);
await client.listTools(); // a second listing compiles the same schemas again
const { tools } = await client.listTools();
assert.deepEqual(tools.map((tool) => tool.name).sort(), ["calc_calculate", "claim", "echo_run", "finish", "search", "trap_run"]);

assert.deepEqual(await value("calc_calculate", { expression: "19.90 * 3" }), { value: "59.7" });
assert.deepEqual(await value("echo_run", { input: [1, 2] }), { output: [1, 2] });
const trapped = await call("trap_run", { input: "" });
assert.equal(trapped.isError, true);
assert.equal(trapped.structuredContent, undefined);
assert.match(trapped.content[0].text, /^trap: /);

const quote = "Each parent may take 20 weeks of parental leave at full pay.";
const { evidence } = await value("search", { query: "parental leave", question: "How long is parental leave?" });
const supports = [{ evidence_id: evidence[0].evidence_id, quote }];
const wrong = await value("claim", { statement: "Each parent may take 30 weeks of parental leave.", kind: "derived", supports });
assert.equal(wrong.status, "rejected");
assert.match(wrong.findings[0].message, /"30 weeks"/);
assert.equal((await value("claim", { statement: quote, kind: "observed", supports })).status, "validated");

const run = await value("finish");
assert.equal(run.answer, `Leave › Parental leave: ${quote}`);
await client.close();
console.log(run.run_id);
