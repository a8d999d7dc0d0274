// Joins the engine, its extensions and the glue into one module. The extensions are
// shared libraries: each is given a place in the engine's memory and table, and its
// imports become calls. Functions that nothing reaches are left out.

import { Kind, Op, Reader, Section, constant, header, join, name, renumber, section, sectionsOf, signed, sized, unsigned, vector } from "./binary.mjs";

/** @import { Bytes } from "./binary.mjs" */
/** @typedef {{type: number, body: () => Bytes}} Definition */
/** @typedef {{from: string, field: string, type: number}} Import */
/** @typedef {{functions: (Definition | Import)[], exports: Map<string, number>, start?: number}} Library */

const pageSize = 65536;
const i32 = 0x7f, funcref = 0x70, functionType = 0x60;
const initialisers = ["__wasm_apply_data_relocs", "__wasm_call_ctors", "_initialize"];

export class Linker {
  /** Values for imported globals, by name. @type {Map<string, number>} */
  constants = new Map();

  /** @type {Library[]} */
  #libraries = [];
  /** @type {Bytes[]} */
  #types = [];
  /** @type {{mutable: number, value: number}[]} */
  #globals = [];
  /** @type {{at: number, library: Library, functions: number[]}[]} */
  #elements = [];
  /** @type {Bytes[]} */
  #data = [];
  #memoryEnd = 0;
  #tableEnd = 0;

  /**
   * Puts bytes after all else in memory, and returns their address.
   * @param {Uint8Array} bytes
   */
  place(bytes) {
    const at = this.#reserve(0);
    this.#write(at, bytes);
    return at;
  }

  /**
   * Adds the engine, and after it each library. It returns where a library's data lie.
   * @param {Uint8Array} module
   */
  add(module) {
    const sections = sectionsOf(module);
    /** @template T @param {number} id @param {(reader: Reader) => T} item */
    const read = (id, item) => sections.get(id)?.vector(item) ?? [];
    const base = this.#reserve(staticSize(sections.get("dylink.0")));
    this.constants.set("__memory_base", base).set("__table_base", this.#tableEnd);
    read(Section.memory, (r) => (this.#memoryEnd = r.limits() * pageSize));
    read(Section.table, (r) => (r.byte(), (this.#tableEnd = r.limits())));

    const types = read(Section.type, (r) => this.#types.push([r.byte(), sized(r.sized()), sized(r.sized())]) - 1);
    /** @type {Library} */
    const library = { functions: [], exports: new Map(), start: sections.get(Section.start)?.unsigned() };
    /** @type {number[]} */
    const globals = [];
    /** @param {number} index */
    const valueOf = (index) => this.#globals[globals[index]].value;
    read(Section.import, (r) => {
      const from = r.name(), field = r.name(), kind = r.byte();
      if (kind === Kind.function) return library.functions.push({ from, field, type: types[r.unsigned()] });
      if (kind !== Kind.memory) r.byte(); // the type of a table's elements, or of a global
      if (kind !== Kind.global) return r.limits();
      // The stack pointer is the engine's only global.
      const global = { mutable: r.byte(), value: this.constants.get(field) ?? 0 };
      return globals.push(field === "__stack_pointer" ? 0 : this.#globals.push(global) - 1);
    });
    read(Section.global, (r) => globals.push(this.#globals.push({ mutable: (r.byte(), r.byte()), value: r.constant(valueOf) }) - 1));

    const bodies = read(Section.code, (r) => r.sized());
    const numbering = {
      function: (/** @type {number} */ index) => this.#number(library, index),
      global: (/** @type {number} */ index) => globals[index],
      type: (/** @type {number} */ index) => types[index],
    };
    read(Section.function, (r) => types[r.unsigned()]).forEach((type, i) => library.functions.push({ type, body: () => renumber(bodies[i], numbering) }));
    read(Section.export, (r) => {
      const field = r.name(), kind = r.byte(), index = r.unsigned();
      if (kind === Kind.function) library.exports.set(field, index);
    });
    read(Section.element, (r) => {
      const at = activeOffset(r, valueOf), functions = r.vector((r) => r.unsigned());
      this.#elements.push({ at, library, functions });
      this.#tableEnd = Math.max(this.#tableEnd, at + functions.length);
    });
    read(Section.data, (r) => this.#write(activeOffset(r, valueOf), r.sized()));
    this.#libraries.push(library);
    return base;
  }

  /** The number in the linked module of each function that has been reached. @type {Map<Definition | Import, number>} */
  #numbers = new Map();

  /**
   * Returns the linked module.
   * @param {string[]} entries the functions to export; each passes its number to the last library's "call"
   * @param {string[]} hosts the modules that are left as imports; a call of any other that is not linked traps
   */
  finish(entries, hosts) {
    /** @type {Import[]} */
    const imports = this.#libraries.flatMap((library) => library.functions.filter((f) => "from" in f)).filter((f) => hosts.includes(f.from));
    imports.forEach((f, i) => this.#numbers.set(f, i));

    /** @type {(results: number[], code: () => Bytes) => number} */
    const define = (results, code) => this.#reach({ type: this.#types.push([functionType, vector([]), vector(results)]) - 1, body: () => [vector([]), code(), Op.end] });
    /** @type {(library: Library, index: number | undefined) => Bytes} */
    const call = (library, index) => (index === undefined ? [] : [Op.call, unsigned(this.#number(library, index))]);
    const last = this.#libraries[this.#libraries.length - 1];
    const initialise = () => this.#libraries.map((library) => [library.start, ...initialisers.map((field) => library.exports.get(field))].map((index) => call(library, index)));
    const exports = [
      [name("memory"), Kind.memory, 0],
      [name("_initialize"), Kind.function, unsigned(define([], initialise))],
      ...entries.map((entry, i) => [name(entry), Kind.function, unsigned(define([i32], () => [Op.i32Const, signed(i), call(last, last.exports.get("call"))]))]),
    ];
    const elements = this.#elements.map(({ at, library, functions }) => [0, constant(at), vector(functions.map((index) => unsigned(this.#number(library, index))))]);

    /** @type {Bytes[]} */
    const functions = [], bodies = [];
    // The map grows as bodies reach further functions.
    for (const [f, number] of this.#numbers) {
      if (number < imports.length) continue;
      functions.push(unsigned(f.type));
      bodies.push(sized("body" in f ? f.body() : [vector([]), Op.unreachable, Op.end]));
    }
    return join([
      header,
      section(Section.type, vector(this.#types)),
      section(Section.import, vector(imports.map((f) => [name(f.from), name(f.field), Kind.function, unsigned(f.type)]))),
      section(Section.function, vector(functions)),
      section(Section.table, vector([[funcref, 0, unsigned(this.#tableEnd)]])),
      section(Section.memory, vector([[0, unsigned(Math.ceil(this.#memoryEnd / pageSize))]])),
      section(Section.global, vector(this.#globals.map(({ mutable, value }) => [i32, mutable, constant(value)]))),
      section(Section.export, vector(exports)),
      section(Section.element, vector(elements)),
      section(Section.code, vector(bodies)),
      section(Section.data, vector(this.#data)),
    ]);
  }

  /** @param {Library} library @param {number} index */
  #number(library, index) {
    const f = library.functions[index];
    if ("from" in f && f.from === "env") {
      for (const { exports, functions } of this.#libraries) {
        const found = exports.get(f.field);
        if (found !== undefined) return this.#reach(functions[found]);
      }
    }
    return this.#reach(f);
  }

  /** @param {Definition | Import} f */
  #reach(f) {
    const number = this.#numbers.get(f) ?? this.#numbers.size;
    this.#numbers.set(f, number);
    return number;
  }

  /** @param {number} size */
  #reserve(size) {
    const alignment = 16;
    const at = Math.ceil(this.#memoryEnd / alignment) * alignment;
    this.#memoryEnd = at + size;
    return at;
  }

  /** @param {number} at @param {Uint8Array} bytes */
  #write(at, bytes) {
    this.#data.push([0, constant(at), sized(bytes)]);
    this.#memoryEnd = Math.max(this.#memoryEnd, at + bytes.length);
  }
}

/**
 * Returns the memory that a shared library asks for, which may be more than its data.
 * @param {Reader | undefined} dylink
 */
function staticSize(dylink) {
  const memoryInfo = 1;
  return dylink?.byte() === memoryInfo ? new Reader(dylink.sized()).unsigned() : 0;
}

/** @param {Reader} segment @param {(index: number) => number} global */
function activeOffset(segment, global) {
  if (segment.byte() !== 0) throw new Error("cannot link a passive segment");
  return segment.constant(global);
}
