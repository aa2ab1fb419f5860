// The view of a plan: its picture, its timeline, and all about the step that is picked in either.
import { box, counted, duration, element, figure, span } from './dom.js';
import { pictureOf, sourceOf } from './picture.js';
import { timelineOf } from './timeline.js';

/**
 * As `docs/plans.md` describes them.
 * @typedef {{rules: string[], planning_ms: number, plan: Step}} Plan
 * @typedef {object} Step
 * @property {string} op
 * @property {string} detail
 * @property {Step[]} children
 * @property {import('./api.js').Column[]} schema
 * @property {number | null} estimate
 * @property {string} [source]
 * @property {string} [from]
 * @property {string} [text]
 * @property {string[]} [not_pushed]
 * @property {number} [rows]
 * @property {number} [ms]
 * @property {number} [runs]
 * @property {boolean} [cut_short]
 * @property {number} [requests]
 * @property {number} [bytes]
 * @property {number} [keys]
 * @property {number} [start_ms]
 * @property {number} [end_ms]
 *
 * @typedef {object} Marker what the picture and the timeline share
 * @property {(source: string) => number} hueOf
 * @property {(step: Step, className: string) => HTMLButtonElement} buttonFor which picks the step
 */

/**
 * An exchange moves no row, and would double the picture's length.
 * @param {Step} step
 * @returns {Step}
 */
function withoutExchanges(step) {
  if (step.op === 'Exchange') return withoutExchanges(step.children[0]);
  return { ...step, children: step.children.map(withoutExchanges) };
}

/**
 * @param {Step} step
 * @returns {Step[]}
 */
const allSteps = (step) => [step, ...step.children.flatMap(allSteps)];

/** @param {Step} step */
function factsOf(step) {
  const source = sourceOf(step);
  const facts = [
    step.estimate === null ? 'no estimate' : `estimated ${figure(step.estimate)}`,
    step.runs === 0 ? 'not run' : step.rows !== undefined && `actual ${counted(step.rows, 'row')}`,
    step.cut_short && 'cut short',
    step.runs && duration(step.ms ?? 0),
    step.requests && counted(step.requests, 'request'),
    step.keys && `${counted(step.keys, 'key')} passed`,
    step.bytes && counted(step.bytes, 'byte'),
  ];
  return [
    element('h3', {}, source === undefined ? step.op : `${step.op} · ${source}`),
    box('facts', facts.filter(Boolean).join(' · ')),
    element('pre', {}, step.text ?? step.detail),
    ...(step.not_pushed ?? []).map((reason) => box('facts', span('partial', 'Not pushed: '), reason)),
    box('facts', `Gives ${step.schema.map(({ name, type }) => `${name} ${type}`).join(', ') || 'no columns'}`),
  ];
}

/**
 * @param {Plan} plan
 * @param {(source: string) => number} hueOf
 * @returns {import('./output.js').View}
 */
export function planOf(plan, hueOf) {
  const steps = allSteps(withoutExchanges(plan.plan));
  const details = element('section', { className: 'step-details', ariaLabel: 'Picked step', tabIndex: 0 });
  /** @type {Map<HTMLButtonElement, Step>} */
  const buttons = new Map();

  /** @param {Step} picked */
  const pick = (picked) => {
    for (const [button, step] of buttons) button.ariaPressed = String(step === picked);
    details.replaceChildren(...factsOf(picked));
  };

  /** @type {Marker['buttonFor']} */
  const buttonFor = (step, className) => {
    const source = sourceOf(step);
    const button = element('button', { className, onclick: () => pick(step), onfocus: () => pick(step) });
    if (source !== undefined) button.style.setProperty('--hue', String(hueOf(source)));
    button.classList.toggle('sourced', source !== undefined);
    buttons.set(button, step);
    return button;
  };

  const picture = pictureOf(steps, { hueOf, buttonFor });
  const node = box('plan', picture.node, timelineOf(steps, plan, { hueOf, buttonFor }), details);
  pick(steps.find(({ op }) => op === 'Request') ?? steps[0]);
  return { ...picture, node };
}
