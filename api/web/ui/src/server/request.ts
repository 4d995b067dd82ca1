const { user: name = "", readOnly } = document.body.dataset;

/** Who the browser has logged in as. The name is empty on a server without a password. */
export const user = { name, readOnly: readOnly === "true" };

/** Resolves a path beside the page. The page's own URL will not do, since fetch refuses one with a password in it. */
export const urlOf = (path: string): URL => new URL(path, location.origin + location.pathname);

export async function request(path: string, init: RequestInit): Promise<Response> {
  try {
    return await fetch(urlOf(path), init);
  } catch (cause) {
    throw init.signal?.aborted ? cause : new Error("The server cannot be reached.", { cause });
  }
}
