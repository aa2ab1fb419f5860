// What is known of the sources. Each part is fetched when it is first wanted.
import { lookUp } from './api.js';

/**
 * @typedef {{name: string, kind: string}} Source
 * @typedef {{tables: string[], classes: string[]}} Contents of RDF, the tables are its predicates
 * @typedef {{path: string[], columns: import('./api.js').Column[]}} Table
 */

const HUES = [252, 168, 30, 335, 205, 95, 290, 5];

export class Catalog {
  /** @type {Source[]} */
  sources = [];
  /** @type {Record<string, string[]>} by language */
  functions = {};
  /** @type {Map<Source, Contents>} those that have answered */
  known = new Map();
  /** @type {Map<string, Promise<any>>} */
  #asked = new Map();
  /** @type {string[]} */
  #colored = [];

  async load() {
    ({ sources: this.sources, functions: this.functions } = await lookUp('sources'));
    this.known.clear();
    this.#asked.clear();
    this.#colored = this.sources.map(({ name }) => name);
  }

  /**
   * @param {Source} source
   * @returns {Promise<Contents>}
   */
  async contentsOf(source) {
    const contents = await this.#once('tables', { source: source.name, kind: source.kind });
    this.known.set(source, contents);
    return contents;
  }

  /**
   * @param {Source} source
   * @param {string} table
   * @returns {Promise<Table>}
   */
  tableOf(source, table) {
    return this.#once('columns', { source: source.name, table });
  }

  /** @param {string} name of a source, which need not be attached */
  hueOf(name) {
    if (!this.#colored.includes(name)) this.#colored.push(name);
    const index = this.#colored.indexOf(name);
    return HUES[index % HUES.length] + 17 * Math.floor(index / HUES.length);
  }

  /**
   * What has failed is asked for again.
   * @param {string} route
   * @param {Record<string, string>} fields
   */
  #once(route, fields) {
    const key = JSON.stringify([route, fields]);
    const answer = this.#asked.get(key) ?? lookUp(route, fields);
    this.#asked.set(key, answer);
    answer.catch(() => this.#asked.delete(key));
    return answer;
  }
}
