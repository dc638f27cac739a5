// Prints what ktx-parse finds in a KTX2 file, as JSON.
import { readFileSync } from 'node:fs';
import * as ktx from 'ktx-parse';

const container = ktx.read(new Uint8Array(readFileSync(process.argv[2])));
console.log(JSON.stringify({
  ...container,
  vkFormat: Object.keys(ktx).find((name) => name.startsWith('VK_FORMAT_') && ktx[name] === container.vkFormat),
  levels: container.levels.map((level) => Buffer.from(level.levelData).toString('hex')),
}));
