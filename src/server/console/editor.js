import { suggest } from './completion.js';
import { span } from './dom.js';
import { LANGUAGES } from './languages.js';
import { recall, remember } from './storage.js';

/** A text for each language, of which one is shown. */
export class Editor {
  language = LANGUAGES.sql;
  /** @type {Map<string, CodeMirror.Doc>} */
  #documents = new Map();
  /** @type {CodeMirror.TextMarker | undefined} */
  #mark;
  #view;
  #catalog;

  /**
   * @param {HTMLElement} place
   * @param {import('./catalog.js').Catalog} catalog
   */
  constructor(place, catalog) {
    this.#catalog = catalog;
    this.#view = CodeMirror(place, {
      lineNumbers: true,
      lineWrapping: true,
      matchBrackets: true,
      screenReaderLabel: 'Query',
      extraKeys: {
        Tab: false, // which moves on, as everywhere else
        'Shift-Tab': false,
        'Ctrl-/': 'toggleComment',
        'Cmd-/': 'toggleComment',
        'Ctrl-Space': () => this.#complete(true),
      },
    });
    this.#view.on('changes', () => {
      this.#mark?.clear();
      remember('localStorage', this.language.name, this.#view.getValue());
    });
    this.#view.on('inputRead', (view, change) => {
      const isProse = /comment|string/.test(view.getTokenTypeAt(view.getCursor()) ?? '');
      if (change.origin === '+input' && /[\w.?:]$/.test(change.text[0]) && !isProse && !view.state.completionActive)
        this.#complete(false);
    });
    new ResizeObserver(() => this.#view.refresh()).observe(place);
  }

  /** @param {string} name */
  switchTo(name) {
    const { mode, example } = (this.language = LANGUAGES[name]);
    const text = this.#documents.get(name) ?? CodeMirror.Doc(recall('localStorage', name) ?? example, mode);
    this.#documents.set(name, text);
    if (text !== this.#view.getDoc()) this.#view.swapDoc(text);
  }

  focus() {
    this.#view.focus();
  }

  /** @param {string} text */
  insert(text) {
    this.#view.replaceSelection(text);
    this.focus();
  }

  /**
   * Adds it at the end and selects it, so that it is what runs next.
   * @param {string} query
   */
  append(query) {
    const view = this.#view;
    view.setCursor(view.lineCount(), 0);
    if (view.getValue().trim()) view.replaceSelection('\n\n');
    view.replaceSelection(query, 'around');
    this.focus();
  }

  /** The selection, or else all, and what marks a place in that as long as the text stays as it is. */
  take() {
    this.#mark?.clear();
    const text = this.#view.getDoc();
    const query = text.getSelection() || text.getValue();
    const start = text.somethingSelected() ? text.indexFromPos(text.getCursor('from')) : 0;
    const generation = text.changeGeneration(true);
    /**
     * The server counts characters, and JavaScript units of 16 bits.
     * @param {number} line
     * @param {number} column
     */
    const indexOf = (line, column) => {
      const lines = query.split('\n').slice(0, line);
      lines.push([...(lines.pop() ?? '')].slice(0, column - 1).join(''));
      return start + lines.join('\n').length;
    };
    /** @type {(report: import('./api.js').Report) => import('./api.js').Report} gives it with its place in the editor */
    const mark = (report) => {
      const { place, message } = report;
      if (!place || !text.isClean(generation)) return report;
      const end = indexOf(place.end_line, place.end_column);
      let first = indexOf(place.line, place.column);
      // The end of the text, or of a line, has no character to mark.
      while (first > start && !text.getValue().slice(first, end).trim()) --first;
      const from = text.posFromIndex(first);
      this.#mark = text.markText(from, text.posFromIndex(end), {
        className: 'mistake',
        attributes: { title: message },
      });
      if (text === this.#view.getDoc()) this.#view.scrollIntoView(from, 30);
      return { ...report, place: { ...place, line: from.line + 1, column: from.ch + 1 } };
    };
    return { query, mark };
  }

  /** @param {boolean} isWanted if not, it stays away from a word that has just begun or is whole */
  #complete(isWanted) {
    const view = this.#view;
    const hint = async () => {
      const to = view.getCursor();
      const text = view.getValue();
      const at = view.indexFromPos(to);
      const { typed, suggestions } = await suggest(this.#catalog, this.language, text.slice(0, at), text.slice(at));
      const isWhole = suggestions.some((each) => (each.key ?? each.text).toLowerCase() === typed.toLowerCase());
      const hasBegun =
        typed.length > 1 || /[.?:]$/.test(text.slice(0, at - typed.length) + (typed.match(/^[?:]/) ?? ''));
      const isWelcome = view.getValue() === text && (isWanted || (hasBegun && !isWhole));
      const list = (isWelcome ? suggestions : []).map((each) => ({
        text: each.text,
        render: (/** @type {HTMLElement} */ item) => item.append(span('', each.text), span('kind', each.kind)),
      }));
      return { list, from: CodeMirror.Pos(to.line, to.ch - typed.length), to };
    };
    // Enter still ends the line, unless the list was asked for or has been moved in.
    let isMeant = isWanted;
    /** @type {(step: number) => (view: CodeMirror.Editor, list: CodeMirror.CompletionHandle) => void} */
    const move = (step) => (_, list) => {
      isMeant = true;
      list.moveFocus(step, false);
    };
    /** @type {ReturnType<typeof move>} */
    const enter = (_, list) => {
      if (isMeant) return list.pick();
      list.close();
      view.execCommand('newlineAndIndent');
    };
    const extraKeys = { Up: move(-1), Down: move(1), Enter: enter };
    view.showHint({ hint, extraKeys, completeSingle: false, closeCharacters: /[\s()[\]{};,]/ });
  }
}
