// A tool that turns a title into a slug. It uses Extism's own kit, and nothing of spanseal's.
import { Config, Host } from "@extism/as-pdk";

export function slugify(): i32 {
  const title = Host.inputString().toLowerCase();
  const words = new Array<string>();
  let start = 0;
  for (let i = 0; i <= title.length; i++) {
    if (i < title.length && inWord(title.charCodeAt(i))) continue;
    if (i > start) words.push(title.substring(start, i));
    start = i + 1;
  }
  const separator = Config.get("separator");
  const slug = words.join(separator === null ? "-" : separator);
  // Host.outputString in as-pdk 1.0.0 counts UTF-16 units, and so cuts text that is not ASCII.
  Host.output(Uint8Array.wrap(String.UTF8.encode(slug)));
  return 0;
}

// Digits, letters, and all that is beyond ASCII.
function inWord(code: i32): bool {
  return (code >= 0x30 && code <= 0x39) || (code >= 0x61 && code <= 0x7a) || code >= 0x80;
}

// By default AssemblyScript imports env.abort, which no Extism host provides.
function trap(message: string | null, file: string | null, line: u32, column: u32): void {
  unreachable();
}
