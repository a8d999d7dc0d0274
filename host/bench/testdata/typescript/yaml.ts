import { parse } from "yaml";

export const run = (text: string): unknown => parse(text);
