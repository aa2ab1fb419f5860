// The browser of sources, tables and columns.
import { reportOf } from './api.js';
import { box, element, span } from './dom.js';

/**
 * @typedef {import('./catalog.js').Source} Source
 * @typedef {object} Actions
 * @property {(name: string, isIri: boolean) => void} insert
 * @property {(path: string[]) => void} peekAtTable
 */

const OPEN_AT_FIRST = 3;
const PAGE = 300;

/** @param {unknown} thrown */
export const trouble = (thrown) => box('note trouble', reportOf(thrown).message);

/**
 * Loads its items when it is opened.
 * @param {string} className
 * @param {HTMLElement[]} label
 * @param {() => Promise<HTMLElement[]>} load
 */
function branch(className, label, load) {
  const items = box('items');
  const details = element('details', { className }, element('summary', {}, ...label), items);
  details.addEventListener('toggle', async () => {
    if (!details.open) return;
    items.replaceChildren(box('note', 'Loading…'));
    const loaded = await load().catch((thrown) => [trouble(thrown)]);
    items.replaceChildren(...(loaded.length > 0 ? loaded : [box('note', 'Nothing to list')]));
  });
  return details;
}

/**
 * @param {string[]} names
 * @param {(name: string) => HTMLElement} make
 * @returns {HTMLElement[]}
 */
function paged(names, make) {
  const rest = names.slice(PAGE);
  const more = leaf(`${rest.length} more…`, '', () => more.replaceWith(...paged(rest, make)));
  return [...names.slice(0, PAGE).map(make), ...(rest.length > 0 ? [more] : [])];
}

/**
 * @param {string} name
 * @param {string} kind
 * @param {() => void} onclick
 */
function leaf(name, kind, onclick, title = name) {
  return element('button', { className: 'leaf', title, onclick }, span('name', name), span('kind', kind));
}

/** @param {string} iri */
const localName = (iri) => iri.match(/[^/#]+$/)?.[0] ?? iri;

/**
 * @param {import('./catalog.js').Catalog} catalog
 * @param {Actions} actions
 */
export function sourceList(catalog, actions) {
  /**
   * @param {string[]} iris
   * @param {string} kind
   */
  const terms = (iris, kind) => paged(iris, (iri) => leaf(localName(iri), kind, () => actions.insert(iri, true), iri));

  /**
   * @param {Source} source
   * @param {string} table
   */
  const tableBranch = (source, table) =>
    branch('table', [span('name', table)], async () => {
      const { path, columns } = await catalog.tableOf(source, table);
      return [
        ...columns.map(({ name, type }) => leaf(name, type, () => actions.insert(name, false))),
        element('button', { className: 'leaf peek', onclick: () => actions.peekAtTable(path) }, 'Show first rows'),
      ];
    });

  /** @param {Source} source */
  const itemsOf = async (source) => {
    const { tables, classes } = await catalog.contentsOf(source);
    if (source.kind !== 'rdf') return paged(tables, (table) => tableBranch(source, table));
    return [...terms(classes, 'class'), ...terms(tables, 'predicate')];
  };

  if (catalog.sources.length === 0)
    return [box('note', 'No source is attached. Start the server with --attach NAME=URL.')];
  return catalog.sources.map((source, index) => {
    const label = [span('dot'), span('name', source.name), span('kind', source.kind)];
    const details = branch('source', label, () => itemsOf(source));
    details.style.setProperty('--hue', String(catalog.hueOf(source.name)));
    // Listing the predicates of a server is no small request.
    details.open = index < OPEN_AT_FIRST && source.kind !== 'rdf';
    return details;
  });
}
