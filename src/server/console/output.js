// All that is below the editor: the results of the last run, in the view that is picked.
import { chartOf } from './chart.js';
import { box, counted, duration, element, figure, find, span, tabs } from './dom.js';
import { gridOf } from './grid.js';
import { planOf } from './plan.js';
import { Result } from './result.js';

/**
 * @typedef {object} View
 * @property {HTMLElement} node
 * @property {() => void} [update] is called once it is on the page, and when there is more to show
 * @property {() => void} [close]
 */

const MOST_WARNINGS = 20;

export class Output {
  /** @type {Result[]} */
  #results = [];
  /** @type {View | undefined} */
  #view;
  #viewName = 'rows';
  /** @type {'idle' | 'running' | 'done' | 'failed' | 'cancelled'} */
  #state = 'idle';
  #start = 0;
  #ms = 0;
  #timer = 0;
  #hasNews = false;
  #chooser = find('results', HTMLSelectElement);
  #messages = find('messages', HTMLElement);
  #hueOf;

  /** @param {(source: string) => number} hueOf */
  constructor(hueOf) {
    this.#hueOf = hueOf;
    this.#chooser.addEventListener('change', () => this.#show());
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => this.#view?.update?.());
    this.pickView = tabs(find('views', HTMLElement), (name) => {
      this.#viewName = name;
      this.#show();
    });
    this.pickView('rows');
  }

  /** @returns {Result | undefined} */
  get #result() {
    return this.#results[this.#chooser.selectedIndex];
  }

  begin() {
    this.#results = [];
    this.#chooser.replaceChildren();
    this.#messages.replaceChildren();
    this.#state = 'running';
    this.#start = performance.now();
    this.#ms = 0;
    this.#timer = setInterval(() => this.#tick(), 150);
    this.#show();
  }

  /** @param {import('./api.js').Event} event */
  take({ columns, rows, total, plan, warning }) {
    const last = this.#results.at(-1);
    // A statement that fills a table has a plan, and no rows to show.
    if (columns || (plan && (!last || last.plan))) {
      this.#results.push(new Result(columns ?? []));
      this.#chooser.add(new Option(`Result ${this.#results.length}`, '', false, true));
      this.#view?.close?.();
      this.#view = undefined;
    }
    const result = this.#results[this.#results.length - 1];
    if (rows) result.add(rows);
    if (total !== undefined) result.total = total;
    if (plan) Object.assign(result, { plan, total: result.total ?? 0 });
    if (warning && this.#messages.childElementCount < MOST_WARNINGS)
      this.#messages.append(box('message warning', span('code', 'warning'), warning));
    this.#hasNews = true;
  }

  /** @param {'done' | 'failed' | 'cancelled'} state */
  end(state) {
    clearInterval(this.#timer);
    this.#ms = performance.now() - this.#start;
    this.#state = state;
    // A grid that is there already stays where it has been scrolled to.
    if (this.#viewName === 'rows' && this.#view && this.#result?.size) this.#refresh();
    else this.#show();
    find('announcement', HTMLElement).textContent = find('status', HTMLElement).textContent;
  }

  /** @param {import('./api.js').Report} report */
  report({ code, message, hint, place, excerpt }) {
    this.#messages.append(
      box(
        'message error',
        span('code', code),
        message,
        place && span('kind', `line ${place.line}, column ${place.column}`),
        !place && excerpt && element('pre', {}, excerpt),
        hint && box('hint', hint),
      ),
    );
  }

  #tick() {
    this.#ms = performance.now() - this.#start;
    const hasNews = this.#hasNews;
    this.#hasNews = false;
    if (hasNews && this.#viewName === 'rows') return this.#view ? this.#refresh() : this.#show();
    this.#showStatus();
  }

  #refresh() {
    this.#view?.update?.();
    this.#showStatus();
  }

  #show() {
    this.#view?.close?.();
    this.#view = this.#makeView();
    this.#chooser.hidden = this.#results.length < 2;
    const nothing = {
      idle: 'Results appear here.',
      running: 'Running…',
      done: 'Nothing was returned.',
      failed: '',
      cancelled: '',
    }[this.#state];
    find('view', HTMLElement).replaceChildren(this.#view?.node ?? box('empty', nothing));
    this.#refresh();
  }

  #makeView() {
    const result = this.#result;
    if (!result) return undefined;
    if (this.#viewName === 'plan') return result.plan && planOf(result.plan, this.#hueOf);
    return this.#viewName === 'chart' ? chartOf(result) : gridOf(result);
  }

  #showStatus() {
    const { size, total, plan } = this.#result ?? {};
    const state = { idle: '', running: 'Running', done: '', failed: 'Failed', cancelled: 'Cancelled' }[this.#state];
    /** @type {(string | HTMLElement | false)[]} */
    const parts = [state, this.#state !== 'idle' && duration(this.#ms)];
    if (plan && plan.plan.rows === undefined) {
      parts.unshift('Planned, and not run');
    } else if (size !== undefined && total !== undefined) {
      parts.unshift(
        size < total
          ? span('partial', `Showing the first ${figure(size)} of ${counted(total, 'row')}`)
          : counted(total, 'row'),
      );
    } else if (size !== undefined) {
      parts.unshift(span('partial', `The first ${counted(size, 'row')} of an unfinished result`));
    }
    find('status', HTMLElement).replaceChildren(...parts.flatMap((part) => (part ? [' · ', part] : [])).slice(1));
  }
}
