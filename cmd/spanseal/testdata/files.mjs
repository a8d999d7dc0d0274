// An agent reads a file through the reference filesystem server, behind
// `spanseal ARGS...`, cites it and finishes.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const client = new Client({ name: "node-agent", version: "1" });
client.onerror = (error) => assert.fail(error);
await client.connect(new StdioClientTransport({ command: "spanseal", args: process.argv.slice(2), env: process.env }));
const call = (name, args) => client.callTool({ name, arguments: args });

const { tools } = await client.listTools();
assert.match(tools.find((tool) => tool.name === "files_read_text_file").description, /contents of a file/);

assert.equal((await call("files_read_text_file", { path: "missing.txt" })).isError, true);
const { content } = await call("files_read_text_file", { path: "lease.txt" });
assert.equal(content[0].text, readFileSync("papers/lease.txt", "utf8"));

const quote = 'The "Rent" is €900 a month.';
const supports = [{ evidence_id: content[1].text.replace("evidence_id: ", ""), quote }];
assert.equal((await call("claim", { statement: quote, kind: "observed", supports })).structuredContent.status, "validated");

const answer = `${quote} Pets are not allowed.`;
const run = (await call("finish", { question: "What does the lease say?", answer })).structuredContent;
assert.deepEqual([run.question, run.given_answer, run.verdict], ["What does the lease say?", answer, "validated"]);
assert.ok(run.doubts.some((doubt) => doubt.code === "outside_sandbox"));
await client.close();
console.log(run.run_id);
