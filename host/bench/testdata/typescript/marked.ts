import { marked } from "marked";

export const run = (markdown: string) => marked.parse(markdown);
