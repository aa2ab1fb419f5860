// When each request and scan was under way.
import { box, duration, element, span } from './dom.js';
import { sourceOf } from './picture.js';

/**
 * @param {import('./plan.js').Step[]} steps the root is first
 * @param {import('./plan.js').Plan} plan
 * @param {import('./plan.js').Marker} marker
 */
export function timelineOf(steps, plan, { buttonFor }) {
  const spans = steps
    .flatMap((step) => (step.start_ms === undefined ? [] : [{ step, start: step.start_ms, end: step.end_ms ?? 0 }]))
    .toSorted((a, b) => a.start - b.start);
  const whole = Math.max(0.01, steps[0].ms ?? 0, ...spans.map(({ end }) => end));
  /** @param {number} ms */
  const share = (ms) => `${(100 * ms) / whole}%`;

  const lanes = spans.map(({ step, start, end }) => {
    const lane = buttonFor(step, 'lane');
    lane.title = `From ${duration(start)} to ${duration(end)}`;
    lane.append(
      span('name', step.op === 'Scan' ? `${sourceOf(step)}: ${step.detail}` : sourceOf(step)),
      box('track', element('div', { className: 'time', style: { left: share(start), width: share(end - start) } })),
      span('kind', duration(end - start)),
    );
    return lane;
  });
  const scale = box(
    'lane scale',
    span(''),
    box('ticks', ...[0, 0.5, 1].map((part) => span('', part ? duration(whole * part) : '0'))),
  );
  const note = steps[0].rows === undefined ? 'Run the query to see when its requests are made.' : 'No source was read.';
  return element(
    'section',
    { className: 'timeline', ariaLabel: 'Timeline' },
    element(
      'h3',
      { title: `Rules: ${plan.rules.join(', ') || 'none'}` },
      'Timeline',
      span('kind', `after ${duration(plan.planning_ms)} of planning`),
    ),
    ...(lanes.length > 0 ? [...lanes, scale] : [box('facts', note)]),
  );
}
