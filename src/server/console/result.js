/** @type {Record<string, string>} */
const ESCAPES = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** What one statement has given so far. Every value stays a text, so no number loses a digit. */
export class Result {
  /** @type {string[]} */
  #lines = [];
  /** @type {number | undefined} with the rows that the server has left out; unknown until the end */
  total;
  /** @type {import('./plan.js').Plan | undefined} */
  plan;

  /** @param {import('./api.js').Column[]} columns */
  constructor(columns) {
    this.columns = columns;
  }

  get size() {
    return this.#lines.length;
  }

  /** @param {string} text */
  add(text) {
    for (const line of text.slice(0, -1).split('\n')) this.#lines.push(line);
  }

  /** @param {number} index */
  row(index) {
    return this.#lines[index]
      .split('\t')
      .map((cell) => (cell === '\\N' ? null : cell.replace(/\\(.)/g, (_, letter) => ESCAPES[letter] ?? letter)));
  }

  /** @param {number} most */
  firstRows(most) {
    return Array.from({ length: Math.min(most, this.size) }, (_, index) => this.row(index));
  }

  /** For each column. Those of RDF terms and of documents are judged by their first values. */
  areNumbers() {
    const rows = this.firstRows(100);
    return this.columns.map(({ type, is_number: isNumber }, i) => {
      const values = rows.map((row) => row[i]).filter((value) => value !== null);
      return (
        isNumber ||
        (type !== 'text' && values.length > 0 && values.every((value) => /^[-+]?[\d.]+(e[-+]?\d+)?$/i.test(value)))
      );
    });
  }
}
