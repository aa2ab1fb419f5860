// Suggests what can stand at the cursor.

/**
 * @typedef {import('./catalog.js').Catalog} Catalog
 * @typedef {import('./languages.js').Language} Language
 * @typedef {{text: string, kind: string, key?: string}} Suggestion `key` is what is typed, if not the text
 */

const NAME = String.raw`[\p{L}\p{N}_]+`;
const MOST_TABLES = 12;
const MOST_SUGGESTIONS = 60;

/** @param {string} text */
const lower = (text) => text.toLowerCase();

/**
 * Those that come soon. The others are there for the next keystroke.
 * @template T
 * @param {Promise<T>[]} promises
 */
async function prompt(promises) {
  /** @type {T[]} */
  const values = [];
  const all = Promise.allSettled(promises.map(async (promise) => values.push(await promise)));
  await Promise.race([all, new Promise((resolve) => setTimeout(resolve, 700))]);
  return values;
}

/**
 * @param {Catalog} catalog
 * @param {Language} language
 * @param {string} text of the whole query
 * @param {string} qualifier the name before the dot, or none
 * @returns {Promise<Suggestion[]>}
 */
async function relationalNames(catalog, language, text, qualifier) {
  const { spell } = language;
  const used = lower(text).match(new RegExp(NAME, 'gu')) ?? [''];
  const sources = catalog.sources.filter(({ kind }) => kind !== 'rdf');
  await prompt(sources.filter(({ name }) => used.includes(lower(name))).map((source) => catalog.contentsOf(source)));
  const tables = sources.flatMap((source) =>
    (catalog.known.get(source)?.tables ?? []).map((name) => ({
      source,
      name,
      word: lower(name.split('.').at(-1) ?? ''),
    })),
  );

  const within = tables.filter(({ source }) => lower(source.name) === qualifier);
  if (within.length > 0)
    return within.map(({ name }) => ({ text: name.split('.').map(spell).join('.'), key: name, kind: 'table' }));

  // An alias follows its table.
  const meant = qualifier
    ? [qualifier, ...used.filter((_, i) => used[i + (used[i + 1] === 'as' ? 2 : 1)] === qualifier)]
    : used;
  const read = tables.filter(({ word }) => meant.includes(word)).slice(0, MOST_TABLES);
  const columns = (await prompt(read.map(({ source, name }) => catalog.tableOf(source, name)))).flatMap((table) =>
    table.columns.map(({ name, type }) => ({ text: spell(name), key: name, kind: type })),
  );
  if (qualifier) return columns;
  return [
    ...columns,
    ...sources.map(({ name }) => ({ text: spell(name), key: name, kind: 'source' })),
    ...tables.map(({ source, name }) => ({
      text: [...(source.kind === 'views' ? [] : [source.name]), ...name.split('.')].map(spell).join('.'),
      key: name,
      kind: 'table',
    })),
  ];
}

/**
 * The query's own names, and those of the members that have been opened.
 * @param {Catalog} catalog
 * @param {string} text
 * @returns {Suggestion[]}
 */
function graphNames(catalog, text) {
  const prefixes = [...text.matchAll(/PREFIX\s+([\w.-]*:)\s*<([^>]*)>/gi)];
  /**
   * @param {string} iri
   * @param {string} kind
   */
  const named = (iri, kind) => {
    const local = iri.match(/[\w-]*$/)?.[0] ?? '';
    const prefix = prefixes.find((each) => each[2] + local === iri)?.[1];
    return [{ text: prefix ? prefix + local : `<${iri}>`, key: local, kind }];
  };
  return [
    ...(text.match(new RegExp(`[?$]${NAME}`, 'gu')) ?? []).map((name) => ({ text: name, kind: 'variable' })),
    ...[...catalog.known]
      .filter(([source]) => source.kind === 'rdf')
      .flatMap(([, { tables, classes }]) => [
        ...tables.flatMap((iri) => named(iri, 'predicate')),
        ...classes.flatMap((iri) => named(iri, 'class')),
      ]),
    ...prefixes.map((each) => ({ text: each[1], kind: 'prefix' })),
  ];
}

/**
 * @param {Catalog} catalog
 * @param {Language} language
 * @param {string} before the text before the cursor
 * @param {string} after
 * @returns {Promise<{typed: string, suggestions: Suggestion[]}>}
 */
export async function suggest(catalog, language, before, after) {
  const isGraph = language.name === 'sparql';
  const pattern = isGraph ? /()([?$]?[\p{L}\p{N}_:-]*)$/u : new RegExp(`(?:(${NAME})\\.)?((?:${NAME})?)$`, 'u');
  const [, qualifier = '', typed = ''] = before.slice(-200).match(pattern) ?? [];
  const text = `${before.slice(0, before.length - typed.length)} ${after}`;
  const all = isGraph ? graphNames(catalog, text) : await relationalNames(catalog, language, text, lower(qualifier));
  if (!qualifier) {
    all.push(
      ...Object.entries(language.glyphs).map(([word, glyph]) => ({ text: glyph, key: word, kind: word })),
      ...language.keywords.map((word) => ({ text: word, kind: 'keyword' })),
      ...(catalog.functions[language.name] ?? [])
        .toSorted()
        .map((name) => ({ text: `${name}(`, key: name, kind: 'function' })),
    );
  }
  const fitting = all.filter((each) => [each.text, each.key].some((key) => key && lower(key).startsWith(lower(typed))));
  const distinct = fitting.filter(
    (each, i) => i < 1000 && fitting.findIndex((other) => other.text === each.text) === i,
  );
  return { typed, suggestions: distinct.slice(0, MOST_SUGGESTIONS) };
}
