// A spanseal tool that measures a text.

import { type Tool, config } from "spanseal";

// The host has held the input and the config to the schemas in plugin.json.
export const count: Tool<{ text: string }, { words: number; seconds: number }> = ({ text }) => {
  const pace = Number(config("words_per_minute") ?? 240);
  const words = text.match(/\S+/g)?.length ?? 0;
  if (words === 0) {
    throw new Error("the text has no words");
  }
  return { words, seconds: Math.ceil((words * 60) / pace) };
};
