// Joins the parts of the page.
import { fetchWhole, reportOf, run } from './api.js';
import { Catalog } from './catalog.js';
import { element, find, tabs } from './dom.js';
import { Editor } from './editor.js';
import { LANGUAGES } from './languages.js';
import { Output } from './output.js';
import { sourceList, trouble } from './sources.js';
import { recall, remember } from './storage.js';

/** The endings of files, by the names of the formats. The last four are for SPARQL. */
const ENDINGS = {
  csv: 'csv',
  tsv: 'tsv',
  json: 'json',
  ndjson: 'ndjson',
  parquet: 'parquet',
  markdown: 'md',
  'sparql-json': 'srj',
  'sparql-xml': 'srx',
  turtle: 'ttl',
  ntriples: 'nt',
};

const catalog = new Catalog();
const editor = new Editor(find('editor', HTMLElement), catalog);
const output = new Output((source) => catalog.hueOf(source));
const formats = find('format', HTMLSelectElement);

/** @type {AbortController | undefined} */
let running;
/** @type {import('./api.js').Query | undefined} */
let lastWhole;

/** @param {string} id */
const button = (id) => find(id, HTMLButtonElement);

/**
 * One at a time. Gives how it ended.
 * @param {(signal: AbortSignal) => Promise<void>} action
 * @param {(report: import('./api.js').Report) => import('./api.js').Report} mark
 */
async function attempt(action, mark = (report) => report) {
  const { signal } = (running = new AbortController());
  updateButtons();
  try {
    await action(signal);
    return 'done';
  } catch (thrown) {
    if (signal.aborted) return 'cancelled';
    output.report(mark(reportOf(thrown)));
    return 'failed';
  } finally {
    running = undefined;
    updateButtons();
  }
}

/** A button that was disabled would lose the focus. */
function updateButtons() {
  button('run').ariaDisabled = button('explain').ariaDisabled = String(Boolean(running));
  button('download').ariaDisabled = String(Boolean(running) || !lastWhole);
  button('cancel').ariaDisabled = String(!running);
}

/** @param {boolean} onlyPlans */
async function submit(onlyPlans) {
  if (running) return;
  const { query, mark } = editor.take();
  const asked = { query, lang: editor.language.name };
  lastWhole = undefined;
  output.begin();
  if (onlyPlans) output.pickView('plan');
  offerFormats(asked.lang);
  output.end(
    await attempt(async (signal) => {
      await run({ ...asked, explain: String(onlyPlans) }, signal, (event) => output.take(event));
      lastWhole = asked;
    }, mark),
  );
}

function download() {
  if (running || !lastWhole) return;
  const query = { ...lastWhole, format: formats.value };
  const name = `result.${new Map(Object.entries(ENDINGS)).get(query.format)}`;
  void attempt(async (signal) => {
    const href = URL.createObjectURL(await fetchWhole(query, signal));
    element('a', { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}

/** @param {string} language */
function offerFormats(language) {
  const chosen = formats.value;
  const names = Object.keys(ENDINGS).slice(0, language === 'sparql' ? undefined : -4);
  formats.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
}

const pickLanguage = tabs(find('languages', HTMLElement), (name) => {
  editor.switchTo(name);
  remember('localStorage', 'language', name);
});

/** @param {boolean} hasTables */
function needLanguage(hasTables) {
  if (Boolean(editor.language.peek) !== hasTables) pickLanguage(hasTables ? 'sql' : 'sparql');
  return editor.language;
}

/** @type {import('./sources.js').Actions} */
const actions = {
  insert: (name, isIri) => editor.insert(needLanguage(!isIri).spell(name)),
  peekAtTable(path) {
    const { peek, spell } = needLanguage(true);
    editor.append(peek?.(path.map(spell).join('.')) ?? '');
    output.pickView('rows');
    void submit(false);
  },
};

async function listSources() {
  const items = await catalog.load().then(
    () => sourceList(catalog, actions),
    (thrown) => [trouble(thrown)],
  );
  find('sources', HTMLElement).replaceChildren(...items);
}

button('run').addEventListener('click', () => submit(false));
button('explain').addEventListener('click', () => submit(true));
button('cancel').addEventListener('click', () => running?.abort());
button('download').addEventListener('click', download);
button('refresh').addEventListener('click', listSources);
document.addEventListener('keydown', (event) => {
  if (event.key === 'Escape' && !event.defaultPrevented) running?.abort();
  if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  void submit(event.shiftKey);
});

const lastLanguage = recall('localStorage', 'language') ?? '';
pickLanguage(Object.hasOwn(LANGUAGES, lastLanguage) ? lastLanguage : 'sql');
offerFormats('sql');
updateButtons();
editor.focus();
await listSources();
