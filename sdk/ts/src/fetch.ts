// fetch, on the host's recorded HTTP. A body is whole, never a stream.

import { Op, decode, encode, put, take } from "./native";
import { withPlaceholders } from "./secret";

type Content = string | URLSearchParams | ArrayBuffer | ArrayBufferView | null | undefined;

const formType = "application/x-www-form-urlencoded";

class Body {
  readonly headers: Headers;
  readonly content: Uint8Array;

  constructor(content: Content, headers: HeadersInit | undefined) {
    this.headers = new Headers(headers);
    if (typeof content === "string" || content instanceof URLSearchParams) {
      const type = typeof content === "string" ? "text/plain" : formType;
      if (!this.headers.has("content-type")) this.headers.set("content-type", `${type};charset=UTF-8`);
      this.content = encode(String(content));
    } else if (ArrayBuffer.isView(content)) {
      this.content = new Uint8Array(content.buffer, content.byteOffset, content.byteLength);
    } else if (content instanceof ArrayBuffer || content == null) {
      this.content = new Uint8Array(content ?? new ArrayBuffer(0));
    } else {
      throw new TypeError("a body must be a string, bytes or URLSearchParams");
    }
  }

  async bytes(): Promise<Uint8Array<ArrayBuffer>> {
    return this.content.slice();
  }

  async arrayBuffer(): Promise<ArrayBuffer> {
    return this.content.slice().buffer;
  }

  async text(): Promise<string> {
    return decode(this.content).replace(/^\uFEFF/, "");
  }

  async json(): Promise<unknown> {
    return JSON.parse(await this.text());
  }
}

interface Options {
  method?: string;
  headers?: HeadersInit;
  body?: Content;
}

export class Request extends Body {
  readonly url: string;
  readonly method: string;

  constructor(target: string | URL | Request, options: Options = {}) {
    const earlier = target instanceof Request ? target : undefined;
    super(options.body ?? earlier?.content, options.headers ?? earlier?.headers);
    // A string is not normalised, which would escape a secret's placeholder.
    this.url = earlier?.url ?? String(target);
    this.method = (options.method ?? earlier?.method ?? "GET").toUpperCase();
  }

  clone(): Request {
    return new Request(this);
  }
}

export class Response extends Body {
  readonly status: number;
  readonly statusText = "";
  url = "";

  constructor(body?: Content, options: { status?: number; headers?: HeadersInit } = {}) {
    super(body, options.headers);
    this.status = options.status ?? 200;
  }

  get ok(): boolean {
    return this.status >= 200 && this.status < 300;
  }

  clone(): Response {
    return Object.assign(new Response(this.content, this), { url: this.url });
  }
}

export async function fetch(target: string | URL | Request, options?: Options): Promise<Response> {
  const { method, url, headers, content } = new Request(target, options);
  const head = JSON.stringify({ method, url: withPlaceholders(url), headers: Object.fromEntries(headers) });
  const isForm = headers.get("content-type")?.startsWith(formType);
  const body = take(__spanseal(Op.Request, put(head), put(isForm ? withPlaceholders(decode(content)) : content)));
  const replied: Record<string, string> | null = JSON.parse(decode(take(__spanseal(Op.Headers))) || "null");
  return Object.assign(new Response(body, { status: __spanseal(Op.Status), headers: replied ?? {} }), { url });
}
