// Requests to the endpoint. Paths are relative to this file, so any base path or proxy prefix works.

const READ_TIMEOUT_MS = 8000;

/** It has Spring Security answer with a status, and not with its login page or the browser's prompt. */
const HEADERS = { Accept: "application/json", "X-Requested-With": "XMLHttpRequest" };

/** @type {{name: string, value: string} | null} */
let csrf = null;

/**
 * @param {string} path
 * @param {RequestInit} options
 */
const ask = (path, options) =>
  fetch(new URL(`api/${path}`, import.meta.url), options).catch(() => {
    throw new Error(
      `The server does not answer.${options.method ? " What you asked for may or may not have been done." : ""}`,
    );
  });

/**
 * @template T
 * @param {Response} response
 * @returns {Promise<T>}
 */
async function dataOf(response) {
  const isJson = response.headers.get("Content-Type")?.includes("json");
  if (response.redirected || response.status === 401) {
    throw new Error("You are no longer signed in. Reload the page.");
  }
  const body = isJson ? await response.json() : {};
  if (response.status === 403 && (!body.error || body.status)) {
    throw new Error("The server has refused that. Your session may have ended, so reload the page.");
  }
  if (!response.ok || !isJson) {
    throw new Error(body.error ?? `The server answered ${response.status}.`);
  }
  return body.data;
}

/**
 * @template T
 * @param {string} what
 * @param {Record<string, string>} query
 * @returns {Promise<T>}
 */
export async function read(what, query = {}) {
  const response = await ask(`${what}?${new URLSearchParams(query)}`, {
    headers: HEADERS,
    signal: AbortSignal.timeout(READ_TIMEOUT_MS),
  });
  const name = response.headers.get("X-Csrf-Header-Name");
  const value = response.headers.get("X-Csrf-Value");
  csrf = name && value ? { name, value } : csrf;
  return dataOf(response);
}

/**
 * @template T
 * @param {string} what
 * @param {Record<string, string | boolean | undefined>} body
 * @returns {Promise<T>}
 */
export async function act(what, body) {
  /** @param {string | undefined} token */
  const post = (token) =>
    ask(what, {
      method: "POST",
      headers: {
        ...HEADERS,
        "Content-Type": "application/json",
        ...(csrf && token ? { [csrf.name]: token } : {}),
      },
      body: JSON.stringify(body),
    });
  const response = await post(csrf?.value);
  // Spring Security's set-up for single-page applications wants the cookie's form of the token.
  const cookie = document.cookie.match(/(?:^|; )XSRF-TOKEN=([^;]+)/)?.[1];
  return dataOf(response.status === 403 && cookie ? await post(cookie) : response);
}
