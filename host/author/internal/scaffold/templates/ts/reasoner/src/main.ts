// A spanseal reasoner that answers with the sentence most like the question.

import type { ReasonOutput, Reasoner } from "spanseal";

export const reason: Reasoner = ({ question, evidence }) => {
  const words = keywords(question);
  // A sentence must hold more than half of the words. To make no claim is to abstain.
  let best = words.length / 2;
  const output: ReasonOutput = {};
  for (const { id, text } of evidence) {
    for (const sentence of sentences(text)) {
      const found = matches(sentence, words);
      if (found > best) {
        best = found;
        output.claims = [{
          kind: "observed",
          statement: sentence,
          confidence: found / words.length,
          confidence_method: "share of the question's words",
          supports: [{ ref: id, quote: sentence }],
        }];
      }
    }
  }
  return output;
};

/** A stop or a blank line ends a sentence. */
function sentences(text: string): string[] {
  return text.replace(/([.!?])\s/g, "$1\n\n").split("\n\n").map((sentence) => sentence.trim());
}

/** Returns the words of a text that are long enough to tell, in lower case. */
function keywords(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}]{4,}/gu) ?? [];
}

/** Counts the words that a text holds. */
function matches(text: string, words: string[]): number {
  const lower = text.toLowerCase();
  return words.filter((word) => lower.includes(word)).length;
}
