// Bundles a plugin's sources, its libraries and the kit's runtime into one script.

import { isBuiltin } from "node:module";
import { decode } from "@jridgewell/sourcemap-codec";
import * as esbuild from "esbuild";

/** @typedef {{name: string, input: string, output: string}} Entry a function, with the formats that it takes and gives */

export const scriptName = "plugin.js";

/**
 * Returns the script, the files that it came from, and for each of its lines a run of
 * triples: from this column on, it is this file's line.
 * @param {Entry[]} entries
 */
export async function bundle(entries) {
  const text = JSON.stringify;
  const contents = [
    `import { serve } from "./kit/src/runtime";`,
    ...entries.map((entry, i) => `import { ${text(entry.name)} as f${i} } from "./src/main";`),
    `serve([${entries.map((entry, i) => `[f${i}, ${text(entry.input)}, ${text(entry.output)}]`)}]);`,
  ].join("\n");
  const { outputFiles } = await esbuild
    .build({
      stdin: { contents, resolveDir: ".", sourcefile: "plugin.json" },
      bundle: true,
      format: "esm",
      target: "es2024",
      // Of what libraries are built for, a web worker is nearest: it has no Node.js and no DOM.
      platform: "browser",
      conditions: ["worker", "module"],
      define: { global: "globalThis", "process.env.NODE_ENV": '"production"' },
      sourcemap: "external",
      sourcesContent: false,
      outfile: scriptName,
      write: false,
      logLevel: "silent",
    })
    .catch(explain);
  const [map, script] = outputFiles.map((file) => file.text);
  /** @type {{sources: string[], mappings: string}} */
  const { sources, mappings } = JSON.parse(map);
  const stray = sources.find((source) => /^\.\.\/(.*\/)?node_modules\//.test(source));
  if (stray) throw new Error(`${stray} is not in package-lock.json; run npm install with its package's name in the plugin's folder`);
  return { script, files: sources, lines: decode(mappings).map(triples) };
}

/** @param {number[][]} segments those of one line of a source map */
function triples(segments) {
  /** @type {number[]} */
  const run = [];
  for (const [column, file, line] of segments) {
    if (file !== undefined && (file !== run.at(-2) || line + 1 !== run.at(-1))) run.push(column + 1, file, line + 1);
  }
  return run;
}

/** @param {esbuild.BuildFailure} failure @returns {never} */
function explain(failure) {
  if (!failure.errors) throw failure;
  const lines = failure.errors.map(({ text, location }) => {
    const unresolved = /^Could not resolve "(.*)"/.exec(text)?.[1];
    if (unresolved && isBuiltin(unresolved)) text = `"${unresolved}" is part of Node.js, which a plugin does not run on; use a library that works in browsers`;
    if (location?.file === "plugin.json") return `plugin.json names what src/main does not have: ${text}`;
    return location ? `${location.file}:${location.line}: ${text}` : text;
  });
  throw new Error(lines.join("\n"));
}
