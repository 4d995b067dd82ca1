import { urlOf, user } from "./request";

const quote = (word: string): string => (/^[\w/:.%-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

/** A shell command that sends a request. It asks for the password, if there is one. */
export function curl(path: string, body: object): string {
  const words = ["curl", ...(user.name ? ["-u", user.name] : []), urlOf(path).href];
  return `${words.map(quote).join(" ")} \\\n  -d ${quote(JSON.stringify(body))}`;
}
