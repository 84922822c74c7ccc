// Usage: node load_timeline.mjs ENGINE_FOLDER FILE
// Prints, as JSON, the tracks that the trace engine of Chrome DevTools would draw.
import fs from 'node:fs';
import path from 'node:path';
import {pathToFileURL} from 'node:url';

const [engine, file] = process.argv.slice(2);
globalThis.DOMRect = class {};
const Trace = await import(pathToFileURL(path.join(engine, 'models/trace/trace.js')));
const model = Trace.TraceModel.Model.createWithAllHandlers();
await model.parse(JSON.parse(fs.readFileSync(file, 'utf8')).traceEvents);
const {Meta, Renderer} = model.parsedTrace().data;

const tracks = [];
for (const [pid, process] of Renderer.processes) {
  for (const [tid, thread] of process.threads) {
    const drawn = thread.entries.filter(entry => Renderer.entryToNode.has(entry));
    tracks.push({
      pid,
      tid,
      process: Meta.processNames.get(pid)?.args.name,
      name: thread.name,
      dropped: thread.entries.length - drawn.length,
      entries: drawn.map(entry => ({
        name: entry.name,
        begin: Math.round(entry.ts * 1000),
        duration: entry.ph === 'X' ? Math.round(entry.dur * 1000) : null,
        depth: Renderer.entryToNode.get(entry).depth,
      })),
    });
  }
}
console.log(JSON.stringify(tracks));
