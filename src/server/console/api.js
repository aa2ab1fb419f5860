// Talks to the server. `src/server/http/console_*.cpp` is the other end.
import { find } from './dom.js';
import { recall, remember } from './storage.js';

/**
 * @typedef {{line: number, column: number, end_line: number, end_column: number}} Place
 * @typedef {{code: string, message: string, hint?: string, place?: Place, excerpt?: string}} Report
 * @typedef {{name: string, type: string, is_number?: boolean}} Column
 * @typedef {{query: string, lang: string}} Query
 * @typedef {object} Event
 * @property {Column[]} [columns] starts a result
 * @property {string} [rows] as COPY writes them
 * @property {number} [total] ends it, and counts the rows that were not sent too
 * @property {import('./plan.js').Plan} [plan]
 * @property {string} [warning]
 * @property {Report} [error]
 * @property {boolean} [done]
 */

export class Failure extends Error {
  /** @param {Report} report */
  constructor(report) {
    super(report.message);
    this.report = report;
  }
}

/**
 * @param {unknown} thrown
 * @returns {Report}
 */
export function reportOf(thrown) {
  if (thrown instanceof Failure) return thrown.report;
  return { code: 'connection', message: 'the server gave no whole answer', hint: String(thrown) };
}

let token = recall('sessionStorage', 'token');
/** @type {Promise<void> | undefined} */
let asking;

/** All requests that were refused wait for the same dialog. */
function askForToken() {
  asking ??= new Promise((resolve, reject) => {
    const gate = find('gate', HTMLDialogElement);
    const input = find('token', HTMLInputElement);
    find('gate-note', HTMLElement).textContent =
      token === null ? 'It is kept until this tab is closed.' : 'That was not it.';
    input.value = '';
    const onClose = () => {
      asking = undefined;
      if (!input.value) return reject(new Failure({ code: 'forbidden', message: 'this server needs its password' }));
      remember('sessionStorage', 'token', (token = input.value));
      resolve();
    };
    gate.addEventListener('close', onClose, { once: true });
    gate.showModal();
  });
  return asking;
}

/**
 * @param {string} route
 * @param {RequestInit} options
 * @returns {Promise<Response>}
 */
async function call(route, options) {
  // Unlike a bearer's token, this can hold any character.
  const pair = String.fromCharCode(...new TextEncoder().encode(`console:${token}`));
  const headers = new Headers(token === null ? {} : { Authorization: `Basic ${btoa(pair)}` });
  const response = await fetch(`console/${route}`, { ...options, headers });
  if (response.status === 401) return askForToken().then(() => call(route, options));
  if (!response.ok) throw new Failure((await response.json()).error);
  return response;
}

/**
 * @param {string} route
 * @param {Record<string, string>} fields
 */
export async function lookUp(route, fields = {}) {
  // A browser has few connections to a server, and sources that hang must not keep them.
  const signal = route === 'sources' ? undefined : AbortSignal.timeout(30_000);
  const answer = await (await call(`${route}?${new URLSearchParams(fields)}`, { signal })).json();
  if (answer.error) throw new Failure(answer.error);
  return answer;
}

/**
 * Throws unless the script has run to its end.
 * @param {Query & {explain: string}} query
 * @param {AbortSignal} signal
 * @param {(event: Event) => void} take
 */
export async function run(query, signal, take) {
  const response = await call('run', { method: 'POST', body: new URLSearchParams(query), signal });
  let rest = '';
  let isDone = false;
  /** @param {string} text */
  const write = (text) => {
    const lines = text.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    for (const line of lines) {
      /** @type {Event} */
      const event = JSON.parse(line);
      if (event.error) throw new Failure(event.error);
      isDone = event.done === true;
      take(event);
    }
  };
  await response.body?.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write }));
  if (!isDone) throw new Error('it broke off');
}

/**
 * @param {Query & {format: string}} query
 * @param {AbortSignal} signal
 */
export async function fetchWhole(query, signal) {
  return (await call('download', { method: 'POST', body: new URLSearchParams(query), signal })).blob();
}
