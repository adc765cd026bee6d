// Preloaded into a node, to set its wall clock wrong by CLOCK_SHIFT_MS.
const shiftMs = Number(process.env.CLOCK_SHIFT_MS);
const now = Date.now.bind(Date);

Date.now = () => now() + shiftMs;
globalThis.Date = new Proxy(Date, {
  construct: (target, parts, subclass) =>
    Reflect.construct(target, parts.length > 0 ? parts : [Date.now()], subclass),
});
Object.defineProperty(performance, "timeOrigin", { value: performance.timeOrigin + shiftMs });
