// A spanseal retriever that ranks paragraphs by the words of the query.

import { Blob, type Hit, type Retriever, byteLength } from "spanseal";

export const search: Retriever = ({ query, top_k, shards }) => {
  const words = keywords(query);
  const hits: Hit[] = [];
  for (const shard of shards) {
    for (const part of new Blob(shard.text).parts()) {
      // A hit is only a span of the document, in bytes. The host cuts the text.
      let start = part.offset;
      for (const paragraph of part.text.split("\n\n")) {
        const end = start + byteLength(paragraph);
        const score = matches(paragraph, words);
        if (score > 0) {
          hits.push({ doc_id: part.id, span: [start, end], score });
        }
        start = end + "\n\n".length;
      }
    }
  }
  return { hits: hits.sort((a, b) => b.score - a.score).slice(0, top_k) };
};

/** Returns the words of a text that are long enough to tell, in lower case. */
function keywords(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}]{4,}/gu) ?? [];
}

/** Counts the words that a text holds. */
function matches(text: string, words: string[]): number {
  const lower = text.toLowerCase();
  return words.filter((word) => lower.includes(word)).length;
}
