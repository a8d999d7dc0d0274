// Builds the plugin in the working folder: node kit/build/main.mjs OUTPUT [--portable]

import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join as joinPath } from "node:path";
import { CompileFlags, EvalFlags, QuickJS } from "quickjs-wasi";
import { Section, join, name, section } from "./binary.mjs";
import { bundle, scriptName } from "./bundle.mjs";
import { Linker } from "./link.mjs";

const { resolve } = createRequire(import.meta.url);
const extensions = ["encoding", "headers", "structured-clone", "url"];

/** @param {string} output @param {boolean} portable */
async function build(output, portable) {
  const entries = entriesOf(JSON.parse(readFileSync("plugin.json", "utf8")));
  const { script, files, lines } = await bundle(entries);
  if (portable && files.includes("kit/src/blob.ts")) throw new Error("the plugin uses blobs");
  checkTypes();

  const engine = readFileSync(resolve("quickjs-wasi/quickjs.wasm"));
  const compiler = await QuickJS.create(engine);
  const bytecode = compiler.compile(script, scriptName, EvalFlags.TYPE_MODULE, CompileFlags.STRIP_SOURCE);

  const linker = new Linker();
  linker.add(engine);
  for (const extension of extensions) linker.add(readFileSync(resolve(`quickjs-wasi/${extension}.so`)));
  linker.constants.set("script", linker.place(bytecode)).set("script_size", bytecode.length);
  const state = linker.add(readFileSync(new URL("glue.wasm", import.meta.url)));
  const hosts = ["extism:host/env", "wasi_snapshot_preview1", ...(portable ? [] : ["spanseal:host/v1"])];
  const module = linker.finish(entries.map((entry) => entry.name), hosts);

  // What the host needs to trace a call to the lines of its sources.
  const symbols = JSON.stringify({ engine: `quickjs-wasi ${compiler.versions["quickjs-wasi"]}`, state, files, lines });
  writeFileSync(output, join([module, section(Section.custom, [name("spanseal.script"), Buffer.from(symbols)])]));
}

/**
 * @param {{functions: {name: string, input_format?: string, output_format?: string, index?: string, piece?: string}[]}} description
 * @returns {import("./bundle.mjs").Entry[]}
 */
function entriesOf(description) {
  const entries = new Map();
  /** @param {string | undefined} name */
  const add = (name, input = "json", output = "json") => name && entries.set(name, { name, input, output });
  for (const f of description.functions) {
    add(f.name, f.input_format, f.output_format);
    add(f.index);
    add(f.piece, "bytes", "bytes");
  }
  return [...entries.values()];
}

function checkTypes() {
  const tsc = joinPath(dirname(resolve("typescript/package.json")), "bin", "tsc");
  const { status, stdout, stderr } = spawnSync(process.execPath, [tsc, "--project", "tsconfig.json", "--noEmit"], { encoding: "utf8" });
  if (status !== 0) throw new Error(stdout + stderr);
}

await build(process.argv[2], process.argv.includes("--portable")).catch((/** @type {Error} */ error) => {
  console.error(error.message);
  process.exitCode = 1;
});
