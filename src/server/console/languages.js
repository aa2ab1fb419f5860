// What differs between the three languages.

/**
 * @typedef {object} Language
 * @property {string} name as the server knows it
 * @property {string | {name: string} & Record<string, unknown>} mode
 * @property {string[]} keywords
 * @property {Record<string, string>} glyphs by the words that stand for them
 * @property {string} example
 * @property {(name: string) => string} spell
 * @property {(relation: string) => string} [peek] a query for its first rows, if the language has tables
 */

/** @param {string} text */
const words = (text) => text.trim().split(/\s+/);

/** @param {string[]} list */
const setOf = (list) => Object.fromEntries(list.map((word) => [word.toLowerCase(), true]));

const SQL_KEYWORDS = words(`
  ALL ANALYZE AND ANY ARRAY AS ASC BETWEEN BY CASE CAST COPY CREATE CROSS CUBE CURRENT DELETE DESC DISTINCT DROP ELSE END
  EXCEPT EXISTS EXPLAIN FETCH FILTER FIRST FOLLOWING FOR FROM FULL GROUP GROUPING HAVING ILIKE IN INNER INSERT INTERSECT
  INTO IS JOIN LAST LATERAL LEFT LIKE LIMIT NATURAL NOT NULLS OFFSET ON ONLY OR ORDER ORDINALITY OUTER OVER PARTITION
  PRECEDING RANGE RECURSIVE RIGHT ROLLUP ROW ROWS SELECT SET SETS SIMILAR TABLE TEMP THEN TO UNBOUNDED UNION USER USING
  VALUES VIEW WHEN WHERE WINDOW WITH WITHIN`);

const SQL_TYPES = words(`
  bigint boolean bytea date decimal double float integer interval json jsonb numeric precision real smallint text time
  timestamp timestamptz uuid varchar`);

const SPARQL_KEYWORDS = words(`
  AS ASC ASK BASE BIND BY CONSTRUCT DESC DESCRIBE DISTINCT EXISTS FILTER FROM GRAPH GROUP HAVING IN LIMIT MINUS NAMED NOT
  OFFSET OPTIONAL ORDER PREFIX REDUCED SELECT SERVICE SILENT UNDEF UNION VALUES WHERE`);

const GLYPHS = {
  SELECT: 'σ',
  PROJECT: 'π',
  RENAME: 'ρ',
  DISTINCT: 'δ',
  SORT: 'τ',
  LIMIT: 'λ',
  GROUP: 'γ',
  UNNEST: 'μ',
  FORALL: '∀',
  WHY: 'ω',
  JOIN: '⋈',
  LJOIN: '⟕',
  RJOIN: '⟖',
  FJOIN: '⟗',
  SEMI: '⋉',
  ANTI: '▷',
  CROSS: '×',
  DIV: '÷',
  COMPOSE: '∘',
  UNION: '∪',
  OUNION: '⊔',
  INTERSECT: '∩',
  EXCEPT: '−',
  SYMDIFF: '∆',
};

const ALGEBRA_KEYWORDS = [
  ...Object.keys(GLYPHS),
  ...words(`
  ALL AND ANY AS ASC BETWEEN BY CASE CAST CUBE DESC ELSE EMPTY END EXISTS FILTER FIRST IN IS LAST LIKE NOT NULLS OFFSET OR
  ORDER ORDINALITY ROLLUP THEN UNIT USEMI USING WHEN WITH
  ASOF CLOSURE CLUSTER COVER DOWNSAMPLE FIX GAP HOPS IJOIN ITERATE LATERAL MAXIMIZE MINIMIZE OPTIMIZE OVER PER PIVOT
  RCLOSURE ROLLING ROUNDS SAMPLE SEED SESSIONIZE SHUFFLE SOLVE SUBJECT TOP TRACE TREE UNPIVOT UNTIL VIA WINDOW WITHIN
  connection def from import namespace private query references relate schema source`),
];

CodeMirror.defineSimpleMode('algebra', {
  start: [
    { regex: /--.*/, token: 'comment' },
    { regex: /\/\*/, token: 'comment', next: 'comment' },
    { regex: /"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?/, token: 'string' },
    { regex: /`[^`]*`?/, token: 'variable' },
    { regex: /\$\w+/, token: 'variable-2' },
    { regex: /\d+(?:\.\d+)?(?:e[+-]?\d+)?/i, token: 'number' },
    { regex: new RegExp(`[${Object.values(GLYPHS).join('')}µ⨝⊎]|\\|?><\\|?`), token: 'keyword' },
    { regex: new RegExp(`(?:${ALGEBRA_KEYWORDS.join('|')})\\b`, 'i'), token: 'keyword' },
    { regex: /(?:true|false|null)\b|⊥/i, token: 'atom' },
    { regex: /\w+(?=\()/, token: 'builtin' },
    { regex: /\w+/, token: 'variable' },
    { regex: /:=|->|[-+*/%=<>!|~→≠≤≥∧∨¬∈∉]/, token: 'operator' },
  ],
  comment: [
    { regex: /.*?\*\//, token: 'comment', next: 'start' },
    { regex: /.+/, token: 'comment' },
  ],
  meta: { lineComment: '--' },
});

/**
 * Puts a name in marks, unless it can do without.
 * @param {string} mark
 * @param {string[]} keywords
 */
const speller = (mark, keywords) => (/** @type {string} */ name) =>
  /^[a-z_]\w*$/i.test(name) && !keywords.some((word) => word.toLowerCase() === name.toLowerCase())
    ? name
    : mark + name.replaceAll(mark, mark + mark) + mark;

/** @type {Record<string, Language>} */
export const LANGUAGES = {
  sql: {
    name: 'sql',
    // The library's list for PostgreSQL has many of the usual names of columns.
    mode: {
      name: 'sql',
      keywords: setOf(SQL_KEYWORDS),
      builtin: setOf(SQL_TYPES),
      backslashStringEscapes: false,
      support: setOf(['zerolessFloat']),
    },
    keywords: SQL_KEYWORDS,
    glyphs: {},
    example: '-- Ctrl+Enter runs the query, and Ctrl+Space completes a name.\nSELECT * FROM information_schema.tables',
    spell: speller('"', SQL_KEYWORDS),
    peek: (relation) => `SELECT * FROM ${relation} LIMIT 100`,
  },
  sparql: {
    name: 'sparql',
    mode: 'sparql',
    keywords: SPARQL_KEYWORDS,
    glyphs: {},
    example: 'SELECT * WHERE { ?s ?p ?o } LIMIT 100',
    spell: (iri) => `<${iri}>`,
  },
  algebra: {
    name: 'algebra',
    mode: 'algebra',
    keywords: ALGEBRA_KEYWORDS,
    glyphs: GLYPHS,
    example:
      '-- Each glyph has a word too: σ is SELECT, and π is PROJECT.\n' +
      'source Numbers from generator { name: "Range", lo: "1", hi: "10" };\n' +
      'query { π n, n * n → square (σ n > 2 (Numbers)) };',
    spell: speller('`', ALGEBRA_KEYWORDS),
    peek: (relation) => `λ 100 (${relation})`,
  },
};
