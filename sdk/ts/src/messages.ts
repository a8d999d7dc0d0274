// The messages of the plugin ABI, and the handler of each kind of function.

/** A handler may be async. What it throws fails the call as plugin_error. */
export type Tool<Input, Output> = (input: Input) => Output | Promise<Output>;
export type Retriever = Tool<SearchInput, SearchOutput>;
/** A retriever's index function, which is called once for each shard. */
export type Indexer = Tool<IndexInput, IndexOutput>;
export type Reasoner = Tool<ReasonInput, ReasonOutput>;
export type Check = Tool<CheckInput, CheckOutput>;

/** From start up to end, in bytes of UTF-8: see byteLength. */
export type Span = [start: number, end: number];

export interface SearchInput {
  query: string;
  top_k: number;
  constraints: Record<string, unknown>;
  shards: ShardBlobs[];
}

/** The numbers of a shard's blobs. */
export interface ShardBlobs {
  text: number;
  index?: number;
  outline?: number;
}

export interface SearchOutput {
  /** Best first. */
  hits: Hit[];
  /** Passed to the reasoner untouched. */
  notes?: unknown;
}

/** A hit in the corpus has a span, and the host cuts the text. Any other has text. */
export interface Hit {
  doc_id: string;
  score: number;
  span?: Span;
  text?: string;
  title?: string;
  source?: string;
  metadata?: unknown;
}

export interface IndexInput {
  shard: number;
  outline?: number;
  chunking: Chunking;
  corpus_bytes?: number;
}

export interface Chunking {
  chunk_chars?: number;
  overlap_chars?: number;
}

/** The numbers of blobs that the call created. */
export interface IndexOutput {
  index: number;
  pieces?: number;
}

export interface ReasonInput {
  question: string;
  output_type: string;
  constraints: Record<string, unknown>;
  min_supports: number;
  max_citations: number;
  evidence: Evidence[];
  notes?: unknown[];
  tools?: OfferedTool[];
  results?: ToolResult[];
  claims?: PriorClaim[];
  round: number;
  rounds_left: number;
  /** What the reasoner returned in the round before. */
  state?: unknown;
  /** Set for a citer. */
  answer?: Answer;
}

export interface Answer {
  text: string;
  sources?: string[];
}

export interface Evidence {
  id: string;
  text: string;
  doc_id?: string;
  title?: string;
  score?: number;
  outline?: Block[];
  /** These three are for checks alone. */
  before?: string;
  after?: string;
  asked?: string;
}

export interface Block {
  kind: string;
  span: Span;
  parent: number;
  level?: number;
  text?: string;
  clipped?: boolean;
}

export interface OfferedTool {
  name: string;
  summary?: string;
  /** A JSON Schema. */
  input: unknown;
}

export interface ToolRequest {
  /** The reasoner's own, which comes back on the result. */
  name?: string;
  tool: string;
  input: unknown;
}

export interface ToolResult extends ToolRequest {
  evidence?: string[];
  fault?: Fault;
}

export interface Fault {
  code: string;
  detail?: string;
}

export interface PriorClaim {
  id: string;
  statement: string;
  status: string;
  codes?: string[];
}

/** A reasoner abstains by making no claim. */
export interface ReasonOutput {
  claims?: Claim[];
  requests?: ToolRequest[];
  closest?: Place[];
  again?: boolean;
  state?: unknown;
  answer?: string;
  tokens?: number;
}

export interface Place {
  ref: string;
  span: Span;
  differs?: boolean;
}

export type ClaimKind = "observed" | "derived" | "assumed";

export interface Claim {
  kind: ClaimKind;
  statement: string;
  confidence: number;
  confidence_method: string;
  supports?: Support[];
  span?: Span;
}

/** Cites by span, by a quote that the host then finds, or with neither as a whole. */
export interface Support {
  ref: string;
  span?: Span;
  quote?: string;
}

export interface CheckInput {
  question: string;
  claims: CheckedClaim[];
  evidence: Evidence[];
  min_supports?: number;
}

export interface CheckedClaim {
  id: string;
  kind: ClaimKind;
  statement: string;
  supports: Citation[];
  settled?: boolean;
}

export interface Citation {
  ref: string;
  span: Span;
  quote: string;
}

export interface CheckOutput {
  verdicts: Verdict[];
}

export interface Verdict {
  claim: string;
  ruling: "pass" | "reject" | "not_applicable";
  code?: string;
  message?: string;
  inference?: string;
  basis?: "words" | "model";
  sentences?: Span[];
}
