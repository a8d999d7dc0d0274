import { Op, decode, encode } from "./native";

/** A document, or as much of a large one as its shard holds. */
export interface Part {
  id: string;
  title: string;
  text: string;
  /** Where text starts in the document, in bytes. Add it to the span of a hit. */
  offset: number;
}

/** Bytes that the host holds. An unknown number, or a range out of bounds, traps. */
export class Blob {
  /** @param number what messages call the blob */
  constructor(readonly number: number) {}

  /** Creates an empty blob. Only such a blob can be appended to. */
  static create(): Blob {
    return new Blob(__spanseal(Op.BlobCreate));
  }

  get size(): number {
    return __spanseal(Op.BlobSize, this.number);
  }

  bytes(start = 0, end = this.size): Uint8Array<ArrayBuffer> {
    const bytes = new Uint8Array(end - start);
    __spanseal(Op.BlobRead, this.number, start, bytes, bytes.length);
    return bytes;
  }

  text(start = 0, end = this.size): string {
    return decode(this.bytes(start, end));
  }

  append(content: string | Uint8Array): void {
    const bytes = typeof content === "string" ? encode(content) : content;
    __spanseal(Op.BlobWrite, this.number, this.size, bytes, bytes.length);
  }

  /** Reads the blob as a shard of the corpus, one part at a time, in the order of their ids. */
  *parts(): Generator<Part> {
    const magic = "spshard1", header = magic.length + 4, row = 6 * 4;
    if (this.size < header || this.text(0, magic.length) !== magic) throw new Error("malformed shard");
    const count = new DataView(this.bytes(magic.length, header).buffer).getUint32(0, true);
    const table = new DataView(this.bytes(header, header + (count + 1) * row).buffer);
    for (let at = 0; at < count * row; at += row) {
      const column = (i: number) => table.getUint32(at + 4 * i, true);
      // A field ends where the next one starts, and a text where the next row's does.
      const field = (from: number, to: number) => this.text(column(from), column(to));
      yield { id: field(0, 1), title: field(1, 2), text: field(3, 9), offset: column(4) };
    }
  }
}
