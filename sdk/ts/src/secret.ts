// Placeholders for secrets, which the host finds only as they are written.

/** Maps each pair of a parameter and a placeholder, once it is encoded, to the spelling that the host fills in. */
const plainPairs = new Map<string, string>();

/**
 * Returns what to write in a request where a secret belongs. The host fills it in.
 * For a query or a form, name its parameter too: URLSearchParams and encodeURIComponent
 * encode the placeholder, so fetch decodes it again. It does so in that parameter alone,
 * or a user's text in another could ask for the secret.
 */
export function secret(name: string, parameter?: string): string {
  const placeholder = `{{secret:${name}}}`;
  if (parameter !== undefined) {
    const encoded = String(new URLSearchParams([[parameter, placeholder]]));
    const plain = `${encoded.split("=")[0]}=${placeholder}`;
    plainPairs.set(encoded, plain).set(encoded.replace("secret%3A", "secret:"), plain); // encodeURI and axios keep the colon
  }
  return placeholder;
}

/** Decodes the placeholders that `secret` was asked for, in a URL or a form. */
export function withPlaceholders(text: string): string {
  return plainPairs.size === 0 ? text : text.replace(/(?<=^|[?&])[^?&#]+/g, (pair) => plainPairs.get(pair) ?? pair);
}
