// Loads the program that the query names, and gives it what `rhi-web-stage` declares.

import { onDrop } from "./drop.js";

const query = new URLSearchParams(location.search);
const notice = /** @type {HTMLElement} */ (document.querySelector("#notice"));
const [text, bar] = /** @type {[HTMLElement, HTMLProgressElement]} */ ([...notice.children]);
const status = /** @type {HTMLOutputElement} */ (document.querySelector("output"));
const OWN_PARAMETERS = ["program", "sample", "dropped"];
let dropped = new Uint8Array();

const stage = {
  commandLine() {
    const options = [...query].filter(([name]) => !OWN_PARAMETERS.includes(name));
    return ["rhi-samples", ...query.getAll("sample"), ...options.map(([name, value]) => `--${name}${value && `=${value}`}`)];
  },
  dropped: () => dropped,
  /** @param {string} line */
  tell(line) {
    status.textContent = line;
  },
  /** @param {string} cause */
  fail(cause) {
    // The first cause explains the rest.
    if (!bar.hidden) text.textContent = cause;
    [notice.hidden, bar.hidden] = [false, true];
  },
};

async function requireWebGpu() {
  if (!isSecureContext) throw new Error("Browsers offer WebGPU only to pages from https or localhost.");
  const advice = "The samples draw with it. Try a current Chrome, Edge, Firefox or Safari, with hardware acceleration on.";
  if (!navigator.gpu) throw new Error(`This browser has no WebGPU.\n${advice}`);
  if (!(await navigator.gpu.requestAdapter())) throw new Error(`This browser offers no WebGPU on this machine.\n${advice}`);
}

/**
 * The program's WebAssembly, which moves the bar as it arrives.
 * @param {string} program
 * @param {number} bytes a server that compresses states another length
 */
async function download(program, bytes) {
  const { ok, body, status } = await fetch(`${program}/${program}_bg.wasm`);
  if (!ok || !body) throw new Error(`The program cannot be loaded: the server answers ${status}.`);
  [bar.max, bar.value] = [bytes, 0];
  const counter = new TransformStream({
    transform(chunk, controller) {
      bar.value += chunk.length;
      controller.enqueue(chunk);
    },
  });
  return new Response(body.pipeThrough(counter), { headers: { "Content-Type": "application/wasm" } });
}

async function start() {
  await requireWebGpu();
  /** @type {Record<string, number>} */
  const sizes = await (await fetch("programs.json")).json();
  const program = query.get("program") ?? "rhi-samples";
  if (!Object.hasOwn(sizes, program)) throw new Error(`There is no program "${program}".`);
  const file = query.get("dropped");
  if (file?.startsWith("blob:")) dropped = new Uint8Array(await (await fetch(file)).arrayBuffer());
  const module = await import(`./${program}/${program}.js`);
  await module.default({ module_or_path: download(program, sizes[program]) });
  notice.hidden = !bar.hidden;
  return module;
}

addEventListener("error", (event) => stage.fail(event.message));
onDrop((file) => parent.postMessage(file, location.origin));
const program = start();
program.catch((error) => stage.fail(error.message));
Object.assign(globalThis, { stage, program });
