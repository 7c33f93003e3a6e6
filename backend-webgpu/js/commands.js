// Runs a whole list, so that WebAssembly is left once for it and not once for each command.

const [PASS_WORDS, COLOR_WORDS, ABSENT] = [8, 9, 0xffffffff];

/**
 * The numbers of the cases are those of `Op` in `script.rs`.
 * @param {import("./gpu.js").Gpu} gpu
 * @param {string | undefined} label
 * @param {Uint32Array} words
 * @param {string | undefined} rareCalls in JSON, the name and arguments of each call that has no number of its own
 */
export function run(gpu, label, words, rareCalls) {
  const { device, objects } = gpu;
  const floats = new Float32Array(words.buffer, words.byteOffset, words.length);
  const memory = new Int32Array(words.buffer);
  const calls = rareCalls && JSON.parse(rareCalls).values();
  const encoder = device.createCommandEncoder(label ? { label } : undefined);
  /** @type {any} The pass that is open, or else the encoder. */
  let target = encoder;
  for (let at = 0; at < words.length; ) {
    switch (words[at++]) {
      case 0: {
        const [method, ...values] = calls.next().value;
        target[method](...gpu.revive(values));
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
      case 17:
        target = beginRenderPass(encoder, objects, words, floats, at);
        at += PASS_WORDS + words[at + 1] * COLOR_WORDS;
        break;
      case 18:
        target = encoder.beginComputePass();
        break;
      case 19:
        target.end();
        target = encoder;
        break;
      default:
        throw new Error(`there is no command ${words[at - 1]}`);
    }
  }
  device.queue.submit([encoder.finish()]);
}

/** @param {number} operations */
const loadOp = (operations) => (operations & 1 ? "clear" : "load");
/** @param {number} operations */
const storeOp = (operations) => (operations & 2 ? "discard" : "store");

/**
 * Reads the words that `pass.rs` writes.
 * @param {GPUCommandEncoder} encoder
 * @param {any[]} objects
 * @param {Uint32Array} words
 * @param {Float32Array} floats the same words
 * @param {number} at
 */
function beginRenderPass(encoder, objects, words, floats, at) {
  /** @param {number} word */
  const object = (word) => (words[word] ? objects[words[word]] : undefined);
  /** @type {(GPURenderPassColorAttachment | null)[]} */
  const colorAttachments = [];
  for (let color = at + PASS_WORDS; colorAttachments.length < words[at + 1]; color += COLOR_WORDS) {
    const [view, slice, operations, numberType] = [object(color), words[color + 1], words[color + 3], words[color + 4]];
    /** @param {number} word */
    const channel = (word) => (numberType === 0 ? words[word] : numberType === 1 ? words[word] | 0 : floats[word]);
    colorAttachments.push(
      view && {
        view,
        depthSlice: slice === ABSENT ? undefined : slice,
        resolveTarget: object(color + 2),
        loadOp: loadOp(operations),
        storeOp: storeOp(operations),
        clearValue: { r: channel(color + 5), g: channel(color + 6), b: channel(color + 7), a: channel(color + 8) },
      },
    );
  }
  const [view, isReadOnly, depth, stencil] = [object(at + 2), words[at + 3] !== 0, words[at + 4], words[at + 6]];
  /** @type {GPURenderPassDepthStencilAttachment | undefined} */
  const depthStencilAttachment = view && {
    view,
    depthReadOnly: isReadOnly,
    depthLoadOp: depth === ABSENT ? undefined : loadOp(depth),
    depthStoreOp: depth === ABSENT ? undefined : storeOp(depth),
    depthClearValue: floats[at + 5],
    stencilReadOnly: isReadOnly,
    stencilLoadOp: stencil === ABSENT ? undefined : loadOp(stencil),
    stencilStoreOp: stencil === ABSENT ? undefined : storeOp(stencil),
    stencilClearValue: words[at + 7],
  };
  return encoder.beginRenderPass({ colorAttachments, depthStencilAttachment, occlusionQuerySet: object(at) });
}

/**
 * Reads draws from the host's list, where each has a header of two words and is padded to an even number. The host keeps
 * their arguments below 2³¹, and `| 0` spares the compiled loop its checks for larger numbers.
 * @param {GPURenderPassEncoder} pass
 * @param {Int32Array} memory
 * @param {number} first the place of the first one's arguments
 * @param {number} count
 */
function draws(pass, memory, first, count) {
  for (let at = first | 0, end = (at + count * 6) | 0; at < end; at = (at + 6) | 0) {
    const vertices = memory[at];
    const instances = memory[(at + 1) | 0];
    const firstVertex = memory[(at + 2) | 0];
    const firstInstance = memory[(at + 3) | 0];
    // Each argument that the browser converts adds to the call, so a first instance of 0 is left to its default.
    if (firstInstance === 0) pass.draw(vertices, instances, firstVertex);
    else pass.draw(vertices, instances, firstVertex, firstInstance);
  }
}

/** @type {typeof draws} */
function indexedDraws(pass, memory, first, count) {
  for (let at = first | 0, end = (at + count * 8) | 0; at < end; at = (at + 8) | 0) {
    const indices = memory[at];
    const instances = memory[(at + 1) | 0];
    const firstIndex = memory[(at + 2) | 0];
    const baseVertex = memory[(at + 3) | 0];
    const firstInstance = memory[(at + 4) | 0];
    if ((baseVertex | firstInstance) === 0) pass.drawIndexed(indices, instances, firstIndex);
    else pass.drawIndexed(indices, instances, firstIndex, baseVertex, firstInstance);
  }
}
