// Runs a whole list, so that WebAssembly is left once for it and not once for each command.

/**
 * The numbers of the cases are those of `Op` in `script.rs`.
 * @param {import("./gpu.js").Gpu} gpu
 * @param {string} label
 * @param {Uint32Array} words
 * @param {string} rareCalls in JSON, the name and arguments of each call that has no number of its own
 */
export function run(gpu, label, words, rareCalls) {
  const { device, objects } = gpu;
  const floats = new Float32Array(words.buffer, words.byteOffset, words.length);
  const memory = new Uint32Array(words.buffer);
  const calls = JSON.parse(rareCalls).values();
  const encoder = device.createCommandEncoder({ label });
  /** @type {any} The pass that is open, or else the encoder. */
  let target = encoder;
  for (let at = 0; at < words.length; ) {
    switch (words[at++]) {
      case 0: {
        const [method, ...values] = calls.next().value;
        const pass = target[method](...gpu.revive(values));
        target = method === "end" ? encoder : (pass ?? target);
        break;
      }
      case 1:
        target.setPipeline(objects[words[at++]]);
        break;
      case 2:
        target.setBindGroup(words[at++], objects[words[at++]]);
        break;
      case 3: {
        const count = words[at + 2];
        target.setBindGroup(words[at], objects[words[at + 1]], words, at + 3, count);
        at += 3 + count;
        break;
      }
      case 4: {
        const count = words[at++];
        target.setImmediates(0, words, at, count);
        at += count;
        break;
      }
      case 5:
        target.setVertexBuffer(words[at++], objects[words[at++]], words[at++], words[at++]);
        break;
      case 6:
        target.setIndexBuffer(objects[words[at++]], words[at++] === 2 ? "uint16" : "uint32", words[at++], words[at++]);
        break;
      case 7:
        draws(target, memory, words[at++], words[at++]);
        break;
      case 8:
        indexedDraws(target, memory, words[at++], words[at++]);
        break;
      case 9:
        target.drawIndirect(objects[words[at++]], words[at++]);
        break;
      case 10:
        target.drawIndexedIndirect(objects[words[at++]], words[at++]);
        break;
      case 11:
        target.setViewport(floats[at++], floats[at++], floats[at++], floats[at++], floats[at++], floats[at++]);
        break;
      case 12:
        target.setScissorRect(words[at++], words[at++], words[at++], words[at++]);
        break;
      case 13:
        target.setStencilReference(words[at++]);
        break;
      case 14:
        target.dispatchWorkgroups(words[at++], words[at++], words[at++]);
        break;
      case 15:
        target.dispatchWorkgroupsIndirect(objects[words[at++]], words[at++]);
        break;
      case 16:
        encoder.copyBufferToBuffer(objects[words[at++]], words[at++], objects[words[at++]], words[at++], words[at++]);
        break;
      default:
        throw new Error(`there is no command ${words[at - 1]}`);
    }
  }
  device.queue.submit([encoder.finish()]);
}

/**
 * Reads draws from the host's list, where each has a header of two words and is padded to an even number.
 * @param {GPURenderPassEncoder} pass
 * @param {Uint32Array} memory
 * @param {number} at the first one's arguments
 * @param {number} count
 */
function draws(pass, memory, at, count) {
  for (const end = at + count * 6; at < end; at += 6) {
    pass.draw(memory[at], memory[at + 1], memory[at + 2], memory[at + 3]);
  }
}

/** @type {typeof draws} */
function indexedDraws(pass, memory, at, count) {
  for (const end = at + count * 8; at < end; at += 8) {
    pass.drawIndexed(memory[at], memory[at + 1], memory[at + 2], memory[at + 3] | 0, memory[at + 4]);
  }
}
