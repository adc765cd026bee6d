// Preloaded into a node. Collecting first leaves only the live heap, in which a small leak shows.
let answers = 0;

process.on("SIGUSR2", () => {
  globalThis.gc();
  console.log(`Memory ${++answers}: ${JSON.stringify(process.memoryUsage())}`);
});
