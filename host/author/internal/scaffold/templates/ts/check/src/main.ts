// A spanseal check that rejects claims which hold a forbidden phrase.

import { type Check, type Verdict, config } from "spanseal";

// The top level runs once, not for each call.
const phrases = (config("phrases") ?? "confidential")
  .split(",")
  .map((phrase) => phrase.trim().toLowerCase())
  .filter((phrase) => phrase !== "");

export const check: Check = ({ claims }) => ({
  verdicts: claims.map(({ id, statement }): Verdict => {
    const found = phrases.find((phrase) => statement.toLowerCase().includes(phrase));
    if (found === undefined) {
      return { claim: id, ruling: "pass" };
    }
    return { claim: id, ruling: "reject", code: "forbidden_phrase", message: `it says: ${found}` };
  }),
});
