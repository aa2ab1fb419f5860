import { box, element, figure, span } from './dom.js';

const MOST_POINTS = 1000;

/** @param {string} name of a variable in the style sheet */
const color = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);

/**
 * @param {string} label
 * @param {[string, string | number][]} options each with its text and its value
 * @param {string | number} chosen
 */
function choice(label, options, chosen) {
  const select = element(
    'select',
    { ariaLabel: label },
    ...options.map(([text, value]) => new Option(text, String(value))),
  );
  select.value = String(chosen);
  return { select, label: element('label', {}, label, select) };
}

/**
 * @param {import('./result.js').Result} result
 * @returns {import('./output.js').View}
 */
export function chartOf(result) {
  const areNumbers = result.areNumbers();
  /** @type {[string, number][]} */
  const all = result.columns.map(({ name }, i) => [name, i]);
  const numbers = all.filter((_, i) => areNumbers[i]);
  if (numbers.length === 0) return { node: box('empty', 'A chart needs a column of numbers.') };

  const type = choice(
    'Type',
    [
      ['Bars', 'bar'],
      ['Line', 'line'],
      ['Points', 'scatter'],
    ],
    result.size > 40 ? 'line' : 'bar',
  );
  const x = choice('Across', all, Math.max(0, areNumbers.indexOf(false)));
  const y = choice('Up', numbers, areNumbers.lastIndexOf(true));
  const note = span('partial');
  const canvas = element('canvas', { role: 'img' });
  /** @type {Chart | undefined} */
  let chart;

  const update = () => {
    const [across, up] = [Number(x.select.value), Number(y.select.value)];
    const rows = result.firstRows(MOST_POINTS);
    const isPlane = type.select.value === 'scatter' && areNumbers[across];
    const labels = rows.map((row) => (row[across] ?? 'NULL').replace(/^"(.*)"(@[\w-]+|\^\^.*)?$/s, '$1').slice(0, 60));
    const values = rows.map((row) => Number(row[up] ?? NaN));
    const data = isPlane ? values.map((value, i) => ({ x: Number(labels[i]), y: value })) : values;
    /** @param {number} column */
    const axis = (column) => ({ title: { display: true, text: result.columns[column].name } });
    note.textContent =
      rows.length < (result.total ?? Infinity) ? `Only the first ${figure(rows.length)} rows are drawn` : '';
    canvas.ariaLabel = `${result.columns[up].name} by ${result.columns[across].name}`;
    Object.assign(Chart.defaults, { color: color('--muted'), borderColor: color('--line') });
    chart?.destroy();
    chart = new Chart(canvas, {
      type: isPlane ? 'scatter' : type.select.value === 'bar' ? 'bar' : 'line',
      data: {
        labels: isPlane ? undefined : labels,
        datasets: [
          {
            data,
            backgroundColor: color('--accent'),
            borderColor: color('--accent'),
            borderRadius: 3,
            maxBarThickness: 72,
            showLine: type.select.value === 'line',
            pointRadius: type.select.value === 'line' && rows.length > 60 ? 0 : 3,
          },
        ],
      },
      options: {
        animation: false,
        maintainAspectRatio: false,
        interaction: { mode: 'nearest', intersect: false },
        plugins: {
          legend: { display: false },
          tooltip: { callbacks: { label: (/** @type {{dataIndex: number}} */ point) => rows[point.dataIndex][up] } },
        },
        scales: { x: axis(across), y: axis(up) },
      },
    });
  };
  const controls = box('controls', type.label, x.label, y.label, note);
  controls.addEventListener('change', update);
  return { node: box('chart', controls, box('canvas', canvas)), update, close: () => chart?.destroy() };
}
