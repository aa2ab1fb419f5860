// Only the rows in sight are on the page.
import { box, element, figure, span } from './dom.js';

const ROW_HEIGHT = 28;
const SPARE_ROWS = 10;
const LONGEST_SHOWN = 200;

/** @param {number} height */
const spacer = (height) => element('tr', { ariaHidden: 'true', style: { height: `${height * ROW_HEIGHT}px` } });

/**
 * @param {import('./result.js').Result} result
 * @returns {import('./output.js').View}
 */
export function gridOf(result) {
  const { columns } = result;
  const areNumbers = result.areNumbers();
  const sample = result.firstRows(200);
  const widths = columns.map(({ name, type }, i) => {
    const longest = Math.max(name.length + 1, type.length * 0.85, ...sample.map((row) => row[i]?.length ?? 4));
    return Math.min(longest, columns.length === 1 ? LONGEST_SHOWN : 48) + 4;
  });
  const heads = columns.map(({ name, type }, i) =>
    element(
      'th',
      { className: areNumbers[i] ? 'number' : '', title: name, style: { width: `${widths[i]}ch` } },
      box('name', name),
      box('kind', type),
    ),
  );
  const body = element('tbody', {});
  const table = element(
    'table',
    { role: 'grid', tabIndex: 0, ariaLabel: 'Rows' },
    element('thead', {}, element('tr', { ariaRowIndex: '1' }, element('th', { className: 'index' }), ...heads)),
    body,
  );
  const scroller = box('scroller', table);
  const detail = element('div', { className: 'value', hidden: true, tabIndex: 0, ariaLabel: 'Whole value' });
  /** @type {{row: number, column: number} | undefined} */
  let chosen;

  /** @param {number} row */
  const rowAt = (row) => {
    const cells = result
      .row(row)
      .slice(0, columns.length)
      .map((value, column) => {
        const className = value === null ? 'null' : '';
        const cell = element(
          'td',
          { className, onclick: () => choose(row, column) },
          value?.slice(0, LONGEST_SHOWN) ?? 'NULL',
        );
        cell.classList.toggle('number', areNumbers[column]);
        if (chosen?.row === row && chosen.column === column)
          Object.assign(cell, { id: 'chosen', ariaSelected: 'true' });
        return cell;
      });
    return element(
      'tr',
      { ariaRowIndex: String(row + 2) },
      element('th', { className: 'index' }, figure(row + 1)),
      ...cells,
    );
  };

  const update = () => {
    const first = Math.max(0, Math.floor(scroller.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const end = Math.min(result.size, first + Math.ceil(window.innerHeight / ROW_HEIGHT) + 2 * SPARE_ROWS);
    const rows = Array.from({ length: end - first }, (_, i) => rowAt(first + i));
    body.replaceChildren(spacer(first), ...rows, spacer(result.size - end));
    table.ariaRowCount = String(result.size + 1);
  };

  const chosenValue = () => (chosen ? (result.row(chosen.row)[chosen.column] ?? 'NULL') : '');

  /**
   * @param {number} row
   * @param {number} column
   */
  function choose(row, column) {
    if (result.size === 0 || columns.length === 0) return;
    chosen = { row: clamp(row, result.size), column: clamp(column, columns.length) };
    detail.hidden = false;
    detail.replaceChildren(span('kind', columns[chosen.column].name), chosenValue());
    const top = chosen.row * ROW_HEIGHT;
    const room = scroller.clientHeight - body.offsetTop - ROW_HEIGHT;
    scroller.scrollTop = Math.min(top, Math.max(scroller.scrollTop, top - room));
    update();
    table.setAttribute('aria-activedescendant', 'chosen');
    body.querySelector('#chosen')?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }

  scroller.addEventListener('scroll', update);
  table.addEventListener('keydown', (event) => {
    if ((event.ctrlKey || event.metaKey) && event.key === 'c' && chosen && !String(getSelection()))
      return void navigator.clipboard?.writeText(chosenValue());
    const page = Math.floor(scroller.clientHeight / ROW_HEIGHT) - 2;
    const step = {
      ArrowUp: [-1, 0],
      ArrowDown: [1, 0],
      ArrowLeft: [0, -1],
      ArrowRight: [0, 1],
      PageUp: [-page, 0],
      PageDown: [page, 0],
      Home: [-Infinity, 0],
      End: [Infinity, 0],
    }[event.key];
    if (!step) return;
    event.preventDefault();
    const { row, column } = chosen ?? { row: -1, column: 0 };
    choose(row + step[0], column + step[1]);
  });
  update();
  return { node: box('grid', scroller, detail), update };
}

/**
 * @param {number} index
 * @param {number} size
 */
function clamp(index, size) {
  return Math.max(0, Math.min(index, size - 1));
}
