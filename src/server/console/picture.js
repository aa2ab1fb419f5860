// A plan as boxes, with its rows flowing from the sources on the left.
import { box, element, figure, span } from './dom.js';

/** @typedef {import('./plan.js').Step} Step */

const SVG = 'http://www.w3.org/2000/svg';
const GAP = 40;
const SMALLEST_FIT = 0.65;
/** An estimate that is off by this factor is pointed out. */
const FAR_OFF = 10;

const short = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });

/** @param {number} rows */
const brief = (rows) => (rows < 10_000 ? figure(rows) : short.format(rows));

/** @param {Step} step */
export const sourceOf = (step) => step.source ?? (step.from === '' ? 'file' : step.from);

/** @param {Step} step */
function sizeOf(step) {
  const [width, mostLines] = sourceOf(step) === undefined ? [144, 3] : [270, 5];
  const lines = Math.min(mostLines, Math.ceil((step.text ?? step.detail).length / ((width - 22) / 7.5)));
  return { width, height: 59 + 15 * lines, lines };
}

/** @param {Step} step */
function contentOf(step) {
  const { estimate, rows, runs } = step;
  const ratio = ((estimate ?? 0) + 1) / ((rows ?? 0) + 1);
  const isFarOff =
    estimate !== null && runs === 1 && !step.cut_short && !step.keys && Math.max(ratio, 1 / ratio) >= FAR_OFF;
  return [
    box('head', span('op', step.op), span('source', sourceOf(step))),
    box('text', step.text ?? step.detail),
    box(
      'figures',
      span(isFarOff ? 'partial' : '', `est. ${estimate === null ? '?' : brief(estimate)}`),
      rows !== undefined && span('actual', runs === 0 ? 'not run' : `${brief(rows)} row${rows === 1 ? '' : 's'}`),
    ),
  ];
}

/**
 * @param {Step[]} steps the root is first
 * @param {import('./plan.js').Marker} marker
 * @returns {import('./output.js').View}
 */
export function pictureOf(steps, { hueOf, buttonFor }) {
  const graph = new dagre.graphlib.Graph().setGraph({
    rankdir: 'RL',
    ranksep: GAP,
    nodesep: 14,
    marginx: 16,
    marginy: 14,
  });
  const ids = new Map(steps.map((step, i) => [step, String(i)]));
  /** @param {Step} step */
  const idOf = (step) => ids.get(step) ?? '';
  /** @param {Step} step */
  const placeOf = (step) => graph.node(idOf(step));
  for (const step of steps) graph.setNode(idOf(step), sizeOf(step));
  // Each source is drawn in the first column.
  /** @type {Map<Step, number>} */
  const heights = new Map();
  for (const step of steps.toReversed()) {
    const height = Math.max(-1, ...step.children.map((child) => heights.get(child) ?? 0)) + 1;
    heights.set(step, height);
    for (const child of step.children)
      graph.setEdge(idOf(step), idOf(child), { minlen: height - (heights.get(child) ?? 0) });
  }
  dagre.layout(graph);
  const { width = 0, height = 0 } = graph.graph();

  const edges = document.createElementNS(SVG, 'svg');
  for (const step of steps) {
    for (const child of step.children) {
      const [from, to] = [placeOf(child), placeOf(step)];
      const end = to.x - to.width / 2;
      const bend = end - GAP / 2;
      const path = edges.appendChild(document.createElementNS(SVG, 'path'));
      path.setAttribute('d', `M${from.x},${from.y}H${end - GAP}C${bend},${from.y} ${bend},${to.y} ${end},${to.y}`);
      path.setAttribute('stroke-width', String(1.5 + Math.log10(1 + (child.rows ?? child.estimate ?? 0))));
      const source = sourceOf(child);
      if (source === undefined) continue;
      path.classList.add('sourced');
      path.style.setProperty('--hue', String(hueOf(source)));
    }
  }

  const boxes = steps.map((step) => {
    const place = placeOf(step);
    const button = buttonFor(step, 'step');
    button.append(...contentOf(step));
    button.style.setProperty('--lines', String(sizeOf(step).lines));
    Object.assign(button.style, {
      left: `${place.x - place.width / 2}px`,
      top: `${place.y - place.height / 2}px`,
      width: `${place.width}px`,
      height: `${place.height}px`,
    });
    return button;
  });
  const sheet = element(
    'div',
    { className: 'sheet', style: { width: `${width}px`, height: `${height}px` } },
    edges,
    ...boxes,
  );
  const scroller = box('scroller', sheet);

  let zoom = 1;
  /** @param {number} factor */
  const zoomTo = (factor) => sheet.style.setProperty('zoom', String((zoom = Math.max(0.1, Math.min(factor, 2)))));
  const fitting = () => Math.min(1, (scroller.offsetWidth - 2) / width, (scroller.offsetHeight - 2) / height);
  const controls = box(
    'zoom',
    element('button', { ariaLabel: 'Zoom out', onclick: () => zoomTo(zoom / 1.25) }, '−'),
    element('button', { onclick: () => zoomTo(fitting()) }, 'Fit'),
    element('button', { ariaLabel: 'Zoom in', onclick: () => zoomTo(zoom * 1.25) }, '+'),
  );
  return { node: box('picture', scroller, controls), update: () => zoomTo(Math.max(SMALLEST_FIT, fitting())) };
}
