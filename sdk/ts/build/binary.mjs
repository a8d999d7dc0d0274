// Reads and writes as much of WebAssembly's binary format as link.mjs needs.

export const Section = { custom: 0, type: 1, import: 2, function: 3, table: 4, memory: 5, global: 6, export: 7, start: 8, element: 9, code: 10, data: 11 };
export const Kind = { function: 0, table: 1, memory: 2, global: 3 };
export const Op = { unreachable: 0x00, end: 0x0b, call: 0x10, globalGet: 0x23, i32Const: 0x41, i32Add: 0x6a };

export class Reader {
  at = 0;

  /** @param {Uint8Array} data */
  constructor(data) {
    this.data = data;
  }

  get more() {
    return this.at < this.data.length;
  }

  byte() {
    return this.data[this.at++];
  }

  unsigned() {
    let value = 0;
    for (let scale = 1, byte = 0x80; byte >= 0x80; scale *= 0x80) {
      byte = this.byte();
      value += (byte & 0x7f) * scale;
    }
    return value;
  }

  signed() {
    const start = this.at;
    const value = this.unsigned();
    return this.data[this.at - 1] & 0x40 ? value - 0x80 ** (this.at - start) : value;
  }

  /** Reads bytes that follow their length. */
  sized() {
    const size = this.unsigned();
    return this.data.subarray(this.at, (this.at += size));
  }

  name() {
    return Buffer.from(this.sized()).toString();
  }

  /** @template T @param {(reader: Reader) => T} item */
  vector(item) {
    return Array.from({ length: this.unsigned() }, () => item(this));
  }

  /** Returns the lower of the limits of a table or a memory. */
  limits() {
    const hasMost = this.byte();
    const least = this.unsigned();
    if (hasMost) this.unsigned();
    return least;
  }

  /**
   * Evaluates a constant expression of i32s.
   * @param {(index: number) => number} global
   */
  constant(global) {
    let sum = 0;
    for (let op; (op = this.byte()) !== Op.end; ) {
      if (op === Op.i32Const) sum += this.signed();
      else if (op === Op.globalGet) sum += global(this.unsigned());
      else if (op !== Op.i32Add) throw new Error(`cannot link the instruction ${op} in a constant`);
    }
    return sum;
  }
}

/**
 * Returns a module's sections by id, and its custom ones by name.
 * @param {Uint8Array} module
 */
export function sectionsOf(module) {
  /** @type {Map<number | string, Reader>} */
  const sections = new Map();
  for (const file = new Reader(module.subarray(header.length)); file.more; ) {
    const id = file.byte();
    const content = new Reader(file.sized());
    sections.set(id === Section.custom ? content.name() : id, content);
  }
  return sections;
}

/** @typedef {Record<"function" | "global" | "type", (index: number) => number>} Numbering */

/**
 * Returns a function's body with other numbers for what it refers to.
 * @param {Uint8Array} body
 * @param {Numbering} numbering
 */
export function renumber(body, numbering) {
  const code = new Reader(body);
  /** @type {Bytes[]} */
  const pieces = [];
  let copied = 0;
  /** @param {keyof Numbering} space */
  const replace = (space, encode = unsigned) => {
    pieces.push(body.subarray(copied, code.at), encode(numbering[space](code.unsigned())));
    copied = code.at;
  };
  const skip = (numbers = 1) => {
    while (numbers-- > 0) code.unsigned();
  };

  skip(2 * code.unsigned()); // the locals
  while (code.more) {
    const op = code.byte();
    if (op === Op.call) replace("function");
    else if (op === 0x11 /* call_indirect */) replace("type"), skip();
    else if (op === Op.globalGet || op === 0x24 /* global.set */) replace("global");
    else if (op >= 0x02 && op <= 0x04 /* block, loop, if */) body[code.at] >> 6 === 1 ? skip() : replace("type", signed);
    else if (op === 0x0e /* br_table */) skip(code.unsigned() + 1);
    else if (op >= 0x28 && op <= 0x3e /* loads and stores */) skip(2);
    else if (op === 0x0c || op === 0x0d || (op >= 0x20 && op <= 0x22) || (op >= 0x3f && op <= 0x42)) skip(); // branches, locals, sizes, integers
    else if (op === 0x43 || op === 0x44 /* floats */) code.at += op === 0x43 ? 4 : 8;
    else if (op === 0xfc) skip(extendedImmediates[code.unsigned()] ?? refuse(op));
    else if (!plain.includes(op) && (op < 0x45 || op > 0xc4) /* not arithmetic */) refuse(op);
  }
  return join([pieces, body.subarray(copied)]);
}

/** unreachable, nop, else, end, return, drop and select. */
const plain = [0x00, 0x01, 0x05, 0x0b, 0x0f, 0x1a, 0x1b];
/** The saturating conversions, two that cannot be linked, memory.copy and memory.fill. */
const extendedImmediates = [0, 0, 0, 0, 0, 0, 0, 0, undefined, undefined, 2, 1];

/** @param {number} op @returns {never} */
function refuse(op) {
  throw new Error(`cannot link the instruction 0x${op.toString(16)}`);
}

/** @typedef {number | Uint8Array | Bytes[]} Bytes */

export const header = Buffer.from("\0asm\x01\0\0\0");

/** @param {Bytes} bytes @returns {Uint8Array} */
export function join(bytes) {
  if (typeof bytes === "number") return Uint8Array.of(bytes);
  return Array.isArray(bytes) ? Buffer.concat(bytes.map(join)) : bytes;
}

/** @param {number} value @returns {number[]} */
export const unsigned = (value) => (value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...unsigned(value >>> 7)]);

/** @param {number} value @returns {number[]} */
export const signed = (value) => (value >= -0x40 && value < 0x40 ? [value & 0x7f] : [(value & 0x7f) | 0x80, ...signed(value >> 7)]);

/** @param {Bytes} bytes */
export function sized(bytes) {
  const joined = join(bytes);
  return [unsigned(joined.length), joined];
}

/** @param {string} text */
export const name = (text) => sized(Buffer.from(text));

/** @param {Bytes[]} items */
export const vector = (items) => [unsigned(items.length), items];

/** @param {number} value */
export const constant = (value) => [Op.i32Const, signed(value), Op.end];

/** @param {number} id @param {Bytes} content */
export const section = (id, content) => [id, sized(content)];
