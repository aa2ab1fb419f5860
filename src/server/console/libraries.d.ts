// What the console uses of Chart.js, whose own types declare no global.
declare class Chart {
  constructor(canvas: HTMLCanvasElement, configuration: { type: string; data: object; options: object });
  static defaults: { color: string; borderColor: string };
  destroy(): void;
}
